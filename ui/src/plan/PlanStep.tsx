import { Circle, CircleAlert, CircleCheck, CircleDot, CircleMinus, Pencil, Plus, SkipForward } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { commands, type PlanEdit, type PlanStepView } from "../core/bindings";
import { useChange } from "../core/useChange";
import { Button, IconButton } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { editPlan } from "./actions";
import { TIERS, TierTag } from "./TierTag";

const STATES = {
  waiting: { Icon: Circle, word: "Waiting" },
  active: { Icon: CircleDot, word: "In progress" },
  done: { Icon: CircleCheck, word: "Done" },
  skipped: { Icon: CircleMinus, word: "Skipped" },
  overridden: { Icon: CircleAlert, word: "Overridden" },
};

export function toneOf({ state, tier }: PlanStepView): string {
  return tier && state !== "skipped" ? TIERS[tier].tone : "";
}

interface Props {
  conversation: string;
  step: PlanStepView;
  canEdit: boolean;
}

export function PlanStep({ conversation, step, canEdit }: Props) {
  const { number, title, after, state, tier, check, note } = step;
  const [mode, setMode] = useState<"read" | "edit" | "left">("read");
  const { Icon, word } = STATES[state];
  const isOpen = state === "waiting" || state === "active";
  const edit = (type: "skip" | "override") => () => editPlan(conversation, { type, step: number });
  const waitsOutOfOrder = after.length > 0 && !after.includes(number - 1);
  return (
    <li className={`plan-step ${state} ${toneOf(step)}`}>
      <Icon aria-label={word} />
      {mode === "edit" && canEdit && isOpen ? (
        <StepForm conversation={conversation} step={step} onLeave={() => setMode("left")} />
      ) : (
        <>
          <div className="grow">
            <span className="title">
              {number}. <bdi>{title}</bdi>
            </span>{" "}
            {(state === "skipped" || state === "overridden") && <span className="tag">{word}</span>}{" "}
            {tier && state !== "skipped" && <TierTag tier={tier} />}
            {waitsOutOfOrder && isOpen && <p className="hint">After step {after.join(", ")}</p>}
            {check && <p className="hint">Check: {check}</p>}
            {note && <p className="hint sentence">{note}</p>}
          </div>
          {canEdit && isOpen && (
            <div className="row tools">
              {tier === "red" && (
                <Button className="small" aria-label={`Override step ${number}`} onClick={edit("override")}>
                  Override
                </Button>
              )}
              <IconButton
                icon={Pencil}
                label={`Edit step ${number}`}
                className="small"
                autoFocus={mode === "left"}
                onClick={() => setMode("edit")}
              />
              <IconButton icon={SkipForward} label={`Skip step ${number}`} className="small" onClick={edit("skip")} />
            </div>
          )}
        </>
      )}
    </li>
  );
}

function StepForm({ conversation, step, onLeave }: Omit<Props, "canEdit"> & { onLeave: () => void }) {
  const [title, setTitle] = useState(step.title);
  const [command, setCommand] = useState("");
  const { isBusy, problem, run } = useChange();
  const apply = (edit: PlanEdit) => commands.editPlan(conversation, edit);
  const save = async (event: SyntheticEvent) => {
    event.preventDefault();
    const isSaved = await run(async () => {
      if (title !== step.title) await apply({ type: "retitle", step: step.number, title });
      if (command.trim()) await apply({ type: "check", step: step.number, command });
    });
    if (isSaved) onLeave();
  };
  return (
    <form className="grow" onSubmit={save} onKeyDown={(event) => event.key === "Escape" && onLeave()}>
      <input
        ref={selectAll}
        dir="auto"
        aria-label="Step"
        value={title}
        onChange={(event) => setTitle(event.target.value)}
      />
      <input
        className="mono"
        aria-label="Command that checks it"
        placeholder={step.check ? "A command, to replace its check" : "A command that checks it, if any"}
        spellCheck={false}
        value={command}
        onChange={(event) => setCommand(event.target.value)}
      />
      <Failure problem={problem} />
      <div className="row end wrap">
        {step.check && (
          <Button
            look="quiet"
            className="small"
            onClick={() => run(() => apply({ type: "check", step: step.number, command: null }))}
          >
            Remove its check
          </Button>
        )}
        <Button className="small" onClick={onLeave}>
          Cancel
        </Button>
        <Button look="primary" type="submit" className="small" disabled={isBusy}>
          Save
        </Button>
      </div>
    </form>
  );
}

function selectAll(field: HTMLInputElement | null): void {
  field?.focus();
  field?.select();
  field?.form?.scrollIntoView({ block: "nearest" });
}

export function NewStep({ conversation }: { conversation: string }) {
  const [title, setTitle] = useState("");
  const { isBusy, problem, run } = useChange();
  const add = async (event: SyntheticEvent) => {
    event.preventDefault();
    if (!isBusy && (await run(() => commands.editPlan(conversation, { type: "add", title })))) setTitle("");
  };
  return (
    <>
      <form className="row new-step" onSubmit={add}>
        <Plus />
        <input
          dir="auto"
          className="grow"
          aria-label="Add a step"
          placeholder="Add a step"
          value={title}
          onChange={(event) => setTitle(event.target.value)}
        />
        {title.trim() && (
          <Button type="submit" className="small">
            Add
          </Button>
        )}
      </form>
      <Failure problem={problem} />
    </>
  );
}
