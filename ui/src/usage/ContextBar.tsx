import type { ContextUsage } from "../core/bindings";
import { COUNT } from "../parts/figures";
import { modelName } from "../parts/modelName";

export function ContextBar({ context }: { context: ContextUsage | null }) {
  if (!context) return <p className="hint">The context window is shown once a model has measured a prompt here.</p>;
  const { model, total, window, rows, exact } = context;
  const colour = (index: number) => `var(--series-${index % 8})`;
  return (
    <section className="context">
      <header>
        <h3>Context window</h3>
        <span className="hint grow clipped">{modelName(model)}</span>
        <span>
          {COUNT.format(total)}
          {window && ` of ${COUNT.format(window)}`} tokens
        </span>
      </header>
      <div className="stack" aria-hidden>
        {rows.map(
          ({ name, tokens }, index) =>
            tokens > 0 && (
              <span
                key={name}
                title={name}
                style={{ width: `${(100 * tokens) / (window ?? total)}%`, background: colour(index) }}
              />
            ),
        )}
      </div>
      <dl>
        {rows.map(({ name, tokens }, index) => (
          <div key={name} className={tokens ? undefined : "unused"}>
            <dt>
              <i style={{ background: colour(index) }} /> {name}
            </dt>
            <dd>{COUNT.format(tokens)}</dd>
          </div>
        ))}
      </dl>
      <p className="hint">
        The total is the provider’s count. Its parts are {exact ? "counted by the model’s tokenizer" : "estimated"}.
      </p>
    </section>
  );
}
