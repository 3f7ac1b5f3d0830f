import { useState } from "react";
import type { Spending } from "../core/bindings";
import { COUNT } from "../parts/figures";
import { modelName } from "../parts/modelName";

function inWords({ label, amount, basis, inputTokens, outputTokens }: Spending): string {
  return `${label}: ${amount} ${basis}, ${COUNT.format(inputTokens)} tokens in and ${COUNT.format(outputTokens)} out`;
}

export function ByDay({ days }: { days: Spending[] }) {
  const [pointed, setPointed] = useState<Spending | null>(null);
  const shown = pointed ?? days.at(-1);
  return (
    <section>
      <header>
        <h3 className="grow">By day</h3>
        {shown && (
          <span className="hint">
            {shown.label} · {shown.amount} {shown.basis}
          </span>
        )}
      </header>
      <ol className="days" onPointerLeave={() => setPointed(null)}>
        {days.map((day) => (
          <li key={day.label} title={inWords(day)} onPointerEnter={() => setPointed(day)}>
            {day.calls > 0 && <span style={{ height: `${100 * (day.share ?? 0)}%` }} />}
          </li>
        ))}
      </ol>
      <p className="hint row">
        <span className="grow">{days[0]?.label}</span> Today
      </p>
    </section>
  );
}

export function ByModel({ models }: { models: Spending[] }) {
  return (
    <section className="by-model">
      <header>
        <h3>By model</h3>
        <span className="hint">This month</span>
      </header>
      {models.length === 0 && <p className="hint">No model has been called yet.</p>}
      {models.map((model) => (
        <div key={model.label} className="meter" title={inWords(model)}>
          <span className="grow clipped">{modelName(model.label)}</span>
          <span>
            {model.amount} <span className="hint">{model.basis}</span>
          </span>
          <progress aria-label={model.label} value={model.share ?? 0} />
        </div>
      ))}
    </section>
  );
}
