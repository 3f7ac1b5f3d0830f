import { type Report, refresh } from "../core/reports";
import { Busy } from "./Busy";
import { Button } from "./Button";
import { Callout } from "./Callout";

/** Stands in for a live report that has failed or is slow to come. */
export function Pending({ report: { value, problem } }: { report: Report<unknown> }) {
  if (problem) {
    return (
      <Callout tone="failed" actions={<Button onClick={refresh}>Try again</Button>}>
        {problem.message}
      </Callout>
    );
  }
  return (
    value === undefined && (
      <div className="loading">
        <Busy>Loading</Busy>
      </div>
    )
  );
}
