import { Folder } from "lucide-react";
import type { Status } from "../core/bindings";
import { Button } from "../parts/Button";
import { Logo } from "../parts/Logo";
import { openPanel } from "../state/panel";

export function Welcome({ status }: { status: Status }) {
  return (
    <div className="welcome">
      <Logo size={64} />
      <h2>What shall we do?</h2>
      <p>Ask anything, or have Reins work on the files in this folder.</p>
      <Button title="Change the workspace" onClick={() => openPanel({ name: "settings", section: "General" })}>
        <Folder />
        <span className="clipped">{status.workspace}</span>
      </Button>
    </div>
  );
}
