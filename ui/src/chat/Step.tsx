import { Ban, Check, CircleAlert, CircleHelp, History } from "lucide-react";
import { useCallback } from "react";
import { FileTable } from "../actions/FileTable";
import { PreviewView } from "../actions/PreviewView";
import { UndoButton } from "../actions/UndoButton";
import { type ActionView, commands, type StepEntry } from "../core/bindings";
import { useReport } from "../core/reports";
import { Fold } from "../parts/Fold";
import { Findings } from "./Findings";

const ICONS = { done: Check, failed: CircleAlert, declined: Ban, stale: History, unknown: CircleHelp };

export function Step({ step: { status, summary, detail, action, findings } }: { step: StepEntry }) {
  const Icon = ICONS[status];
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
        {action && <Proposal action={action} />}
        {action && action.changed.length > 0 && <FileTable rows={action.changed} />}
        {detail && detail !== summary && <pre className="output">{detail}</pre>}
      </Fold>
      {findings.length > 0 && <Findings findings={findings} />}
    </div>
  );
}

/** What was shown for approval, unless the table of changed files says the same. */
function Proposal({ action: { id, changed } }: { action: ActionView }) {
  const preview = useReport(useCallback(() => commands.action(id), [id])).value?.preview;
  return preview && (preview.type !== "files" || changed.length === 0) && <PreviewView preview={preview} />;
}
