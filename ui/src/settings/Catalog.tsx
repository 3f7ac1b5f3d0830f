import { useState } from "react";
import { commands } from "../core/bindings";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";

export function Catalog() {
  const [known, setKnown] = useState<number | null>(null);
  const { isBusy, problem, run } = useTask();
  return (
    <div className="field">
      <div className="field-name">
        Prices and context sizes
        <p className="hint">They come with Reins, and are fetched anew only when you ask.</p>
      </div>
      <Button disabled={isBusy} onClick={() => run(() => commands.refreshCatalog().then(setKnown))}>
        {isBusy ? "Refreshing…" : "Refresh"}
      </Button>
      <Failure problem={problem} />
      {known !== null && !problem && <Callout tone="ok">The catalog now knows {known} models.</Callout>}
    </div>
  );
}
