import { useState } from "react";
import { type ActionView, commands } from "../core/bindings";
import { Button } from "../parts/Button";
import { attempt } from "../state/alert";

export function UndoButton({ action: { id, state, undoable, undoneBy } }: { action: ActionView }) {
  const [isBusy, setBusy] = useState(false);
  const tag = state === "undone" && <span className="tag">Undone</span>;
  if (!undoable && !undoneBy) return tag;
  const revert = async () => {
    setBusy(true);
    await attempt(() => commands.undoAction(undoneBy ?? id));
    setBusy(false);
  };
  return (
    <>
      {tag}
      <Button look="quiet" className="small undo" aria-disabled={isBusy} onClick={isBusy ? undefined : revert}>
        {undoneBy ? "Redo" : "Undo"}
      </Button>
    </>
  );
}
