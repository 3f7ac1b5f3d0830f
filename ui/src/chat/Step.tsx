import { ActionDetails } from "../actions/ActionDetails";
import { STATE_ICONS } from "../actions/stateIcons";
import { UndoButton } from "../actions/UndoButton";
import type { StepEntry } from "../core/bindings";
import { Fold } from "../parts/Fold";
import { Findings } from "./Findings";

export function Step({ step: { status, summary, detail, action, findings } }: { step: StepEntry }) {
  const Icon = STATE_ICONS[status];
  const label = (
    <>
      <Icon className="status" aria-label={status} />
      <span dir="auto" className="summary">
        {summary}
      </span>
    </>
  );
  const isReceipt = action !== null && action.risk !== "LOW";
  return (
    <div className={`step ${action?.state === "undone" ? "undone" : status} ${isReceipt ? "receipt" : ""}`}>
      <Fold label={label} beside={action && <UndoButton action={action} />}>
        {action && <ActionDetails action={action} />}
        {detail && detail !== summary && (
          <pre className="output" tabIndex={0}>
            {detail}
          </pre>
        )}
      </Fold>
      {findings.length > 0 && <Findings findings={findings} />}
    </div>
  );
}
