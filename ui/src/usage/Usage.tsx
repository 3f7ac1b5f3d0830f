import { useCallback } from "react";
import { commands, type Spending, type UsageReport } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { COUNT } from "../parts/figures";
import { Pending } from "../parts/Pending";
import { useConversation } from "../state/conversation";
import { closePanel, openPanel } from "../state/panel";
import { ByDay, ByModel } from "./Charts";
import { ContextBar } from "./ContextBar";
import "./usage.css";

const MODES: Record<string, string> = { enforce: "Enforced", warn: "Warning only", shadow: "Recorded only" };

export function Usage() {
  const id = useConversation((open) => open.id);
  const reading = useLiveReport(useCallback(() => commands.usage(id), [id]));
  const report = reading.value;
  return (
    <Dialog title="Usage" className="usage" onClose={closePanel}>
      <div className="dialog-body">
        <Pending report={reading} />
        {report && (
          <>
            <div className="periods">
              {report.periods.map((period) => (
                <Period key={period.label} period={period} />
              ))}
            </div>
            {report.savings.map((saving) => (
              <Callout key={saving} tone="ok">
                {saving}
              </Callout>
            ))}
            {id && <ContextBar context={report.context} />}
            <div className="pair">
              <ByDay days={report.byDay} />
              <ByModel models={report.byModel} />
            </div>
            <Limits report={report} />
            <p className="hint">{report.notes.join(" ")}</p>
          </>
        )}
      </div>
    </Dialog>
  );
}

function Period({ period }: { period: Spending }) {
  const figures = {
    Calls: COUNT.format(period.calls),
    "Tokens in": COUNT.format(period.inputTokens),
    "From cache": `${COUNT.format(period.cachedTokens)} · ${period.cachePercent}%`,
    "Tokens out": COUNT.format(period.outputTokens),
  };
  return (
    <section>
      <h3>{period.label}</h3>
      <p className="amount">{period.amount}</p>
      <p className="hint basis">{period.basis}</p>
      <dl>
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function Limits({ report: { limits, mode } }: { report: UsageReport }) {
  return (
    <section className="limits">
      <header>
        <h3>Limits</h3>
        <span className="hint grow">{limits.length ? MODES[mode] : "None is set"}</span>
        <Button className="small" onClick={() => openPanel({ name: "settings", section: "Budget" })}>
          Change limits
        </Button>
      </header>
      {limits.map(({ label, standing, percent }) => (
        <div key={label} className={percent >= 100 ? "meter failed" : percent >= 75 ? "meter warning" : "meter"}>
          <span className="grow">{label}</span>
          <span>{standing}</span>
          <progress aria-label={label} max={100} value={percent} />
        </div>
      ))}
    </section>
  );
}
