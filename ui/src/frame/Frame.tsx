import { useEffect, useState } from "react";
import { Chat } from "../chat/Chat";
import type { Status } from "../core/bindings";
import { Callout } from "../parts/Callout";
import { Banners } from "../reminders/Banners";
import { useConversation } from "../state/conversation";
import { Header } from "./Header";
import { Panels } from "./Panels";
import { Sidebar } from "./Sidebar";
import { useShortcuts } from "./useShortcuts";
import "./frame.css";

const narrow = matchMedia("(max-width: 760px)");

export function Frame({ status }: { status: Status }) {
  const [hasSidebar, setSidebar] = useState(!narrow.matches);
  const fit = () => setSidebar(!narrow.matches);
  const toggle = () => setSidebar((has) => !has);
  useShortcuts(toggle);
  useEffect(() => {
    narrow.addEventListener("change", fit);
    // In a narrow window the list covers the conversation, so it gives way once one is picked.
    const unsubscribe = useConversation.subscribe((now, before) => now.id !== before.id && narrow.matches && fit());
    return () => {
      narrow.removeEventListener("change", fit);
      unsubscribe();
    };
  });
  return (
    <div className="frame">
      {hasSidebar && <Sidebar />}
      {hasSidebar && <button type="button" className="scrim" aria-label="Hide conversations" onClick={toggle} />}
      <main>
        <Header status={status} onToggleSidebar={toggle} />
        {status.warnings.map((warning) => (
          <Callout key={warning} tone="warning">
            {warning}
          </Callout>
        ))}
        <Banners />
        <Chat status={status} />
      </main>
      <Panels status={status} />
    </div>
  );
}
