import { useState } from "react";
import { commands } from "../core/bindings";
import { useReport } from "../core/reports";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Failure, TONE_ICONS } from "../parts/Callout";
import { CopyButton } from "../parts/CopyButton";
import { Fold } from "../parts/Fold";
import { ServerStates } from "./Servers";

export function Diagnostics() {
  const [runs, setRuns] = useState(0);
  return (
    <>
      <div className="field">
        <p className="field-name hint">Each check looks at the real thing. None spends a token.</p>
        <Button onClick={() => setRuns(runs + 1)}>Check again</Button>
      </div>
      <Checks key={runs} />
    </>
  );
}

function Checks() {
  const { value, problem } = useReport(commands.diagnostics);
  if (!value) return problem ? <Failure problem={problem} /> : <Busy>Checking</Busy>;
  return (
    <>
      <dl className="figures">
        {value.figures.map(({ label, value }) => (
          <div key={label}>
            <dt className="hint">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <ul className="list checks">
        {value.checks.map(({ name, health, detail }) => {
          const Icon = TONE_ICONS[health];
          return (
            <li key={name} className={health}>
              <Icon aria-label={health} />
              <div className="grow">
                {name}
                <p className="hint">{detail}</p>
              </div>
            </li>
          );
        })}
      </ul>
      <ServerStates />
      <Fold
        className="report"
        label="Report for a bug, with no key, path, address or message"
        beside={<CopyButton label="Copy the report" text={value.report} />}
      >
        <pre className="output" tabIndex={0}>
          {value.report}
        </pre>
      </Fold>
    </>
  );
}
