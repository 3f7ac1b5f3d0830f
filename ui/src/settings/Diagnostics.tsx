import { useState } from "react";
import { commands } from "../core/bindings";
import { useReport } from "../core/reports";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Failure, TONE_ICONS } from "../parts/Callout";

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
  const { value: checks, problem } = useReport(commands.doctor);
  if (!checks) return problem ? <Failure problem={problem} /> : <Busy>Checking</Busy>;
  return (
    <ul className="list checks">
      {checks.map(({ name, health, detail }) => {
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
  );
}
