import { commands } from "../core/bindings";
import { refresh, useLiveReport } from "../core/reports";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Callout";

export function Grants() {
  const { value: grants, problem } = useLiveReport(commands.grants);
  const revoking = useTask();
  return (
    <>
      <h3>Allowed without asking</h3>
      <Failure problem={problem ?? revoking.problem} />
      {grants?.length === 0 && (
        <p className="hint">Nothing. A permission that you tick in an approval is listed here.</p>
      )}
      <ul className="list">
        {grants?.map(({ id, description, onlyIn }) => (
          <li key={id}>
            <div className="grow">
              {description}
              <p className="hint">{onlyIn === null ? "In every conversation" : `Only in “${onlyIn}”`}</p>
            </div>
            <Button onClick={() => revoking.run(() => commands.revokeGrant(id).then(refresh))}>Revoke</Button>
          </li>
        ))}
      </ul>
    </>
  );
}
