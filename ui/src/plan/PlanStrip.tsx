import { ChevronUp, ListChecks, Lock, X } from "lucide-react";
import { useCallback } from "react";
import { type ConversationView, commands, type PlanStage, type PlanView } from "../core/bindings";
import { useReport, useRevision } from "../core/reports";
import { Button, IconButton } from "../parts/Button";
import { Fold } from "../parts/Fold";
import { setStrip, UNTOUCHED, useStrips } from "../state/plans";
import { finalizePlan, send, useIsRunning } from "../state/turns";
import { confirmAbandon } from "./actions";
import { PlanDocument } from "./PlanDocument";
import { NewStep, PlanStep, toneOf } from "./PlanStep";
import "./plan.css";

const PHASES: Record<PlanStage, "planning" | "working" | "over"> = {
  drafting: "planning",
  finalizing: "planning",
  revising: "planning",
  active: "working",
  finished: "over",
  abandoned: "over",
};

export function PlanStrip({ view: { id: conversation, pending } }: { view: ConversationView }) {
  const { changes, isNews, isOpen } = useStrips((strips) => strips[conversation] ?? UNTOUCHED);
  const read = useCallback(() => commands.plan(conversation), [conversation]);
  const { value: plan } = useReport(read, useRevision() + changes);
  const isRunning = useIsRunning();
  const phase = plan && PHASES[plan.stage];
  if (!plan || (phase === "over" && !isNews && !isOpen)) return null;
  const current = phase === "working" ? plan.steps.find(({ state }) => state === "active") : undefined;
  return (
    <section className={`plan ${phase}`} aria-label="Plan">
      <div className="plan-line">
        <button
          type="button"
          className="plan-toggle"
          aria-expanded={isOpen}
          onClick={() => setStrip(conversation, { isOpen: !isOpen })}
        >
          {phase === "planning" ? <Lock /> : <ListChecks />}
          <span className="grow">
            <bdi className="clipped goal">{plan.goal}</bdi>
            <span className="clipped hint">
              {plan.summary}
              {current && !isOpen && ` · Now: ${current.title}`}
            </span>
          </span>
          {phase !== "planning" && (
            <span className="pips">
              {plan.steps.map((step) => (
                <i key={step.number} className={`${step.state} ${toneOf(step)}`} />
              ))}
            </span>
          )}
          <ChevronUp className="chevron" />
        </button>
        {phase === "planning" && pending.length === 0 && (
          <Button className="small" disabled={isRunning} onClick={() => finalizePlan(conversation)}>
            Finalize
          </Button>
        )}
        {phase === "over" && (
          <IconButton
            icon={X}
            label="Hide the plan"
            className="small"
            onClick={() => setStrip(conversation, { isNews: false, isOpen: false })}
          />
        )}
      </div>
      {isOpen && <Details conversation={conversation} plan={plan} isRunning={isRunning} />}
    </section>
  );
}

function Details({ conversation, plan, isRunning }: { conversation: string; plan: PlanView; isRunning: boolean }) {
  const phase = PHASES[plan.stage];
  const canEdit = phase !== "over" && !isRunning;
  const tools = canEdit && (
    <div className="row end grow">
      <Button look="quiet" className="small" onClick={() => confirmAbandon(conversation)}>
        {phase === "planning" ? "Leave plan mode" : "Abandon"}
      </Button>
      {phase === "working" && (
        <Button className="small" onClick={() => send("Go on with the plan.")}>
          Go on
        </Button>
      )}
    </div>
  );
  return (
    <div className="plan-details" tabIndex={0}>
      {phase === "planning" && (
        <p className="hint">Nothing can be changed or sent until you finalize the plan and approve it.</p>
      )}
      <ol>
        {plan.steps.map((step) => (
          <PlanStep key={step.number} conversation={conversation} step={step} canEdit={canEdit} />
        ))}
      </ol>
      {canEdit && <NewStep conversation={conversation} />}
      {phase !== "over" && isRunning && <p className="hint">Stop the turn to change the plan.</p>}
      <Fold label="Plan document" beside={tools}>
        <PlanDocument text={plan.document} />
      </Fold>
    </div>
  );
}
