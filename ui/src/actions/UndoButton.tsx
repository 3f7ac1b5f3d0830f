import { useState } from "react";
import { type ActionView, commands } from "../core/bindings";
import { Button } from "../parts/Button";
import { attempt } from "../state/alert";

export function UndoButton({ action: { id, undoable, undoneBy } }: { action: ActionView }) {
  const [isBusy, setBusy] = useState(false);
  if (!undoable && !undoneBy) return null;
  const revert = async () => {
    setBusy(true);
    await attempt(() => commands.undoAction(undoneBy ?? id));
    setBusy(false);
  };
  return (
    <>
      {undoneBy && <span className="tag">Undone</span>}
      <Button look="quiet" className="small undo" aria-disabled={isBusy} onClick={isBusy ? undefined : revert}>
        {undoneBy ? "Redo" : "Undo"}
      </Button>
    </>
  );
}
