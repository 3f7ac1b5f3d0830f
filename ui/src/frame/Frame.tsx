import { Chat } from "../chat/Chat";
import { Shortcuts } from "../commands/Shortcuts";
import type { Status } from "../core/bindings";
import { Callout } from "../parts/Callout";
import { Banners } from "../reminders/Banners";
import { toggleSidebar, useSidebar } from "../state/sidebar";
import { Header } from "./Header";
import { Panels } from "./Panels";
import { Sidebar } from "./Sidebar";
import "./frame.css";

export function Frame({ status }: { status: Status }) {
  const hasSidebar = useSidebar();
  return (
    <div className="frame">
      {hasSidebar && <Sidebar />}
      {hasSidebar && <button type="button" className="scrim" aria-label="Hide conversations" onClick={toggleSidebar} />}
      <main>
        <Header status={status} />
        {status.warnings.map((warning) => (
          <Callout key={warning} tone="warning">
            {warning}
          </Callout>
        ))}
        <Banners />
        <Chat status={status} />
      </main>
      <Shortcuts />
      <Panels status={status} />
    </div>
  );
}
