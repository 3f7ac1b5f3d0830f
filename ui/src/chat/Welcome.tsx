import { EyeOff, Folder } from "lucide-react";
import type { Status } from "../core/bindings";
import { Button } from "../parts/Button";
import { Logo } from "../parts/Logo";
import { useConversation } from "../state/conversation";
import { openPanel } from "../state/panel";

export function Welcome({ status }: { status: Status }) {
  const isPrivate = useConversation((open) => open.view?.private);
  return (
    <div className="welcome">
      {isPrivate ? <EyeOff className="emblem" /> : <Logo size={64} />}
      <h2>{isPrivate ? "A private conversation" : "What shall we do?"}</h2>
      <p>
        {isPrivate
          ? "It neither reads nor writes memory. It is still saved here, and still goes to your model."
          : "Ask anything, or have Reins work on the files in this folder."}
      </p>
      <Button title="Change the workspace" onClick={() => openPanel({ name: "settings", section: "General" })}>
        <Folder />
        <span className="clipped">{status.workspace}</span>
      </Button>
    </div>
  );
}
