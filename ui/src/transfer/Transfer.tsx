import { useState } from "react";
import { commands, type ExportFormat, type ExportSubject } from "../core/bindings";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { useConversation } from "../state/conversation";
import { closePanel } from "../state/panel";
import { ImportOutcome } from "./ImportOutcome";
import { dismissImport, importPicked, useImport } from "./importing";
import "../settings/settings.css";
import "./transfer.css";

const FORMATS: [ExportFormat, string][] = [
  ["markdown", "Markdown"],
  ["json", "JSON"],
];

export function Transfer() {
  const open = useConversation(({ id, view }) => (view?.entries.length ? id : null));
  const isImporting = useImport(({ phase }) => phase === "running");
  const close = () => {
    dismissImport();
    closePanel();
  };
  return (
    <Dialog title="Export and import" className="transfer" onClose={close}>
      <div className="dialog-body">
        <div>
          {open && <Export subject={{ conversation: open }} name="this conversation" help="Markdown is for reading." />}
          <Export subject="memory" name="memory" help="Facts, reminders and jobs." />
          <Export subject="everything" name="everything" help="JSON can be imported again. Saved keys are left out." />
          <div className="field">
            <div className="field-name">
              Import
              <p className="hint">An export from ChatGPT, Claude or Reins, or a config.json.</p>
            </div>
            <div className="row">
              <Button disabled={isImporting} onClick={() => importPicked(commands.pickImport())}>
                A file…
              </Button>
              <Button disabled={isImporting} onClick={() => importPicked(commands.pickFolder(""))}>
                A folder…
              </Button>
            </div>
          </div>
        </div>
        <ImportOutcome />
      </div>
    </Dialog>
  );
}

function Export({ subject, name, help }: { subject: ExportSubject; name: string; help: string }) {
  const [saved, setSaved] = useState<string | null>(null);
  const { isBusy, problem, run } = useTask();
  return (
    <div className="field">
      <div className="field-name">
        Export {name}
        <p className="hint">{help}</p>
      </div>
      <div className="row">
        {FORMATS.filter(([format]) => subject !== "memory" || format === "json").map(([format, label]) => (
          <Button
            key={format}
            aria-label={`Export ${name} as ${label}`}
            disabled={isBusy}
            onClick={() => run(() => commands.exportToFile(subject, format).then(setSaved))}
          >
            {label}
          </Button>
        ))}
      </div>
      <Failure problem={problem} />
      {saved && !isBusy && !problem && <Callout tone="ok">Saved as {saved}</Callout>}
    </div>
  );
}
