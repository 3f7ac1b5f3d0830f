import { useEffect } from "react";
import type { ConversationState } from "../core/bindings";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { reload } from "../state/conversation";
import { retry } from "../state/turns";

const ELSEWHERE_POLL_MS = 1000;

/** A turn that has not ended, and that this window does not run. */
export function UnfinishedTurn({ conversation, state }: { conversation: string; state: ConversationState }) {
  if (state === "running") return <RunningElsewhere />;
  return (
    state === "interrupted" && (
      <Callout tone="warning" actions={<Button onClick={() => retry(conversation)}>Carry on</Button>}>
        This turn was interrupted. Nothing that it already did will be done again.
      </Callout>
    )
  );
}

/** A program that dies sends no event, so its turn has to be looked at now and then. */
function RunningElsewhere() {
  useEffect(() => {
    const timer = setInterval(reload, ELSEWHERE_POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return <Busy>Running in another Reins program</Busy>;
}
