import type { ProblemCode } from "../core/bindings";
import { DownloadOffer } from "../download/DownloadOffer";
import { Markdown } from "../markdown/Markdown";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { openPanel, type Panel } from "../state/panel";
import { retry } from "../state/turns";
import type { EntryProps } from "./EntryRow";
import { Question } from "./Question";

type Remedy = [label: string, panel: Panel];

const MODEL_SETTINGS: Remedy = ["Model settings", { name: "settings", section: "Models" }];
const OTHER_MODEL: Remedy = ["Pick another model", { name: "models" }];
const DIAGNOSTICS: Remedy = ["Diagnostics", { name: "settings", section: "Diagnostics" }];
const SETTINGS: Remedy = ["Open settings", { name: "settings", section: "General" }];

const REMEDIES: Partial<Record<ProblemCode, Remedy>> = {
  model_auth: MODEL_SETTINGS,
  model_unavailable: MODEL_SETTINGS,
  model_quota: OTHER_MODEL,
  model_rejected: OTHER_MODEL,
  context_overflow: OTHER_MODEL,
  budget_spent: ["Change the limit", { name: "settings", section: "Budget" }],
  unknown_price: ["Set its price", { name: "settings", section: "Budget", setting: "modelPrices" }],
  bad_settings: SETTINGS,
  no_keychain: SETTINGS,
  disk_full: DIAGNOSTICS,
  damaged_store: DIAGNOSTICS,
  storage: DIAGNOSTICS,
};

export function Halt({ conversation, entry: { message, problem, question, partial }, isLatest }: EntryProps<"halt">) {
  const remedy = problem && REMEDIES[problem.code];
  const carryOn = () => retry(conversation);
  const actions = (
    <>
      {remedy && <Button onClick={() => openPanel(remedy[1])}>{remedy[0]}</Button>}
      <Button onClick={carryOn}>Retry</Button>
    </>
  );
  return (
    <div className="halt">
      {partial && <Markdown text={partial} />}
      {question ? (
        <Question conversation={conversation} question={question} isWaiting={isLatest} />
      ) : isLatest && problem?.code === "needs_download" ? (
        <DownloadOffer conversation={conversation} onContinue={carryOn} />
      ) : (
        <Callout tone={problem ? "failed" : "info"} actions={isLatest && actions}>
          {message}
        </Callout>
      )}
    </div>
  );
}
