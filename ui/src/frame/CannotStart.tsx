import type { Problem } from "../core/bindings";
import { refresh } from "../core/reports";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { Logo } from "../parts/Logo";

export function CannotStart({ problem }: { problem: Problem }) {
  return (
    <main className="page">
      <div className="sheet">
        <Logo size={56} />
        <h1>Reins cannot start</h1>
        <Failure problem={problem} />
        <div className="row">
          <Button look="primary" autoFocus onClick={refresh}>
            Try again
          </Button>
        </div>
      </div>
    </main>
  );
}
