import { useState } from "react";
import { commands, type ImportReport, type SettingsDiff } from "../core/bindings";
import { useChange } from "../core/useChange";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { Fold } from "../parts/Fold";
import { COUNT } from "../parts/figures";
import { showAlert } from "../state/alert";
import { dismissImport, useImport } from "./importing";

export function ImportOutcome() {
  const state = useImport();
  switch (state.phase) {
    case "none":
      return null;
    case "failed":
      return <Failure problem={state.problem} />;
    case "done":
      return <Report path={state.path} report={state.report} />;
    case "running":
      return (
        <div className="download">
          <div className="grow">
            {state.progress.label}
            <progress aria-label="Import" max={100} value={state.progress.percent} />
          </div>
          <Button onClick={() => commands.cancelImport().catch(showAlert)}>Cancel</Button>
        </div>
      );
  }
}

function Report({ path, report: { status, summary, skipped, settings } }: { path: string; report: ImportReport }) {
  return (
    <>
      {settings?.changes.length ? (
        <Changes path={path} diff={settings} />
      ) : (
        <Callout tone={status === "complete" ? "ok" : "warning"}>{summary}</Callout>
      )}
      {skipped.length > 0 && (
        <section className="skipped">
          <h3>Skipped</h3>
          {skipped.map(({ reason, count, examples }) => (
            <Fold
              key={reason}
              label={
                <>
                  <span className="tag">{COUNT.format(count)}</span> {reason}
                </>
              }
            >
              <pre className="output">{examples.join("\n")}</pre>
            </Fold>
          ))}
        </section>
      )}
    </>
  );
}

function Changes({ path, diff: { changes, token } }: { path: string; diff: SettingsDiff }) {
  const [isApplied, setApplied] = useState(false);
  const { isBusy, problem, run } = useChange();
  if (isApplied) return <Callout tone="ok">The settings were changed.</Callout>;
  return (
    <>
      <h3>This file would change your settings</h3>
      <ul className="list changes">
        {changes.map(({ key, label, from, to }) => (
          <li key={key}>
            <div className="grow">
              {label}
              <p className="hint">{key}</p>
            </div>
            <p className="grow">
              {from && <del>{from}</del>} <ins>{to || "(empty)"}</ins>
            </p>
          </li>
        ))}
      </ul>
      <Failure problem={problem} />
      <div className="row end">
        <Button onClick={dismissImport}>Keep mine</Button>
        <Button
          look="primary"
          disabled={isBusy}
          onClick={() => run(() => commands.applySettings(path, token)).then(setApplied)}
        >
          Apply these changes
        </Button>
      </div>
    </>
  );
}
