import { Fragment, type ReactNode, useCallback } from "react";
import { commands, type Fact, type Id } from "../core/bindings";
import { useReport } from "../core/reports";
import { Failure } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { modelName } from "../parts/modelName";
import { TierTag } from "../plan/TierTag";
import { closePanel } from "../state/panel";
import { Sources } from "./Sources";

/** Without a reply, it explains the last turn. */
export function Why({ conversation, reply }: { conversation: string; reply: Id | null }) {
  const { value: why, problem } = useReport(
    useCallback(() => commands.why(conversation, reply), [conversation, reply]),
  );
  if (!why) return <Failure problem={problem} />;
  const { models, layers, gate, checks, standing, cost } = why;
  const explained = ({ label, value }: Fact) => (
    <>
      <bdi>{label}</bdi> <span className="hint reason">{value}</span>
    </>
  );
  const rows: [string, ReactNode[]][] = [
    ["Model", models.map(({ label, value }) => explained({ label: modelName(label), value }))],
    ["Gate", gate.map(explained)],
    [
      "Checks",
      checks.map(({ tier, text }, index) => (
        <Fragment key={index}>
          <TierTag tier={tier} /> {text}
        </Fragment>
      )),
    ],
    ...layers.map(({ label, acts }): [string, ReactNode[]] => [label, acts]),
    ["Standing", standing ? [standing.label] : []],
    ["Cost", [cost]],
  ];
  return (
    <section className="sources why">
      <h3>Why</h3>
      <dl>
        {rows.map(
          ([heading, lines]) =>
            lines.length > 0 && (
              <div key={heading}>
                <dt>{heading}</dt>
                {lines.map((line, index) => (
                  <dd key={index}>{line}</dd>
                ))}
              </div>
            ),
        )}
      </dl>
    </section>
  );
}

export function LastTurn({ conversation }: { conversation: string }) {
  return (
    <Dialog title="The last turn" className="last-turn" onClose={closePanel}>
      <div className="dialog-body" tabIndex={0}>
        <Sources conversation={conversation} reply={null} />
        <Why conversation={conversation} reply={null} />
      </div>
    </Dialog>
  );
}
