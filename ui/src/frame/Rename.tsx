import { useState } from "react";
import { commands } from "../core/bindings";
import { useChange } from "../core/useChange";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { isComposing } from "../parts/keys";
import { closePanel } from "../state/panel";

export function Rename({ id, title }: { id: string; title: string }) {
  const [typed, setTyped] = useState(title);
  const { problem, run } = useChange();
  const save = () => run(() => commands.rename(id, typed).then(closePanel));
  const footer = (
    <>
      <Button onClick={closePanel}>Cancel</Button>
      <Button look="primary" onClick={save}>
        Rename
      </Button>
    </>
  );
  return (
    <Dialog title="Rename this conversation" onClose={closePanel} footer={footer}>
      <div className="dialog-body">
        <input
          data-autofocus
          dir="auto"
          aria-label="Title"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onFocus={(event) => event.target.select()}
          onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && save()}
        />
        <Failure problem={problem} />
      </div>
    </Dialog>
  );
}
