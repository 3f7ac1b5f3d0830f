import { useCallback } from "react";
import { UndoButton } from "../actions/UndoButton";
import { commands, type UndoneExchange } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { closePanel } from "../state/panel";
import { Alert } from "./Alert";

export function Undone({ exchange }: { exchange: UndoneExchange }) {
  const read = useCallback(() => Promise.all(exchange.effects.map(({ id }) => commands.action(id))), [exchange]);
  const effects = useLiveReport(read).value ?? exchange.effects;
  return (
    <Dialog
      title="The last exchange was taken out"
      onClose={closePanel}
      footer={<Button onClick={closePanel}>Done</Button>}
    >
      <div className="dialog-body">
        <p>Its effects stay, unless you undo them here.</p>
        <ul className="list">
          {effects.map((action) => (
            <li key={action.id}>
              <span dir="auto" className="grow">
                {action.receipt}
              </span>
              <UndoButton action={action} />
              {!action.undoable && !action.undoneBy && <span className="hint">Cannot be undone</span>}
            </li>
          ))}
        </ul>
        <Alert />
      </div>
    </Dialog>
  );
}
