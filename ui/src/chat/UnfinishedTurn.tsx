import { useCallback, useEffect } from "react";
import { type ConversationState, commands } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { attempt, showAlert } from "../state/alert";
import { betweenReads, reload, showLatest } from "../state/conversation";
import { retry } from "../state/turns";

const ELSEWHERE_POLL_MS = 1000;

/** A turn that has not ended, and that this window does not run. */
export function UnfinishedTurn({ conversation, state }: { conversation: string; state: ConversationState }) {
  if (state === "running") return <RunningElsewhere />;
  return state === "interrupted" && <Interrupted conversation={conversation} />;
}

function Interrupted({ conversation }: { conversation: string }) {
  const read = useCallback(() => betweenReads(() => commands.checkpoint(conversation)), [conversation]);
  // There is none where only queued messages were left.
  const { value: checkpoint } = useLiveReport(read);
  const actions = (
    <>
      {checkpoint && <Button onClick={() => checkpointCommand(conversation, "clear")}>Set aside</Button>}
      <Button id="carry-on" onClick={() => retry(conversation)}>
        Carry on
      </Button>
    </>
  );
  return (
    <Callout tone="warning" actions={actions}>
      This turn was interrupted. Nothing that it already did will be done again.
      {checkpoint && checkpoint.steps.length > 0 && <p>It keeps the results above.</p>}
      {checkpoint && checkpoint.resumes > 0 && <p>Carrying on was interrupted too, so it may be set aside next.</p>}
    </Callout>
  );
}

/** What follows `/checkpoint`. */
export function checkpointCommand(conversation: string, word: string): unknown {
  if (word === "clear") return attempt(() => betweenReads(() => commands.clearCheckpoint(conversation)));
  if (word) return showAlert("Say /checkpoint or /checkpoint clear.");
  showLatest();
  return requestAnimationFrame(() => document.getElementById("carry-on")?.focus());
}

/** A program that dies sends no event, so its turn has to be looked at now and then. */
function RunningElsewhere() {
  useEffect(() => {
    const timer = setInterval(reload, ELSEWHERE_POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return <Busy>Running in another Reins program</Busy>;
}
