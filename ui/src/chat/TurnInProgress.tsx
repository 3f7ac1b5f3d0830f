import { useEffect } from "react";
import type { ConversationState } from "../core/bindings";
import { StreamedMarkdown } from "../markdown/Markdown";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { reload } from "../state/conversation";
import type { Live } from "../state/live";
import { retry, useTurns } from "../state/turns";
import { Thinking } from "./Thinking";

const ELSEWHERE_POLL_MS = 1000;

export function TurnInProgress({ conversation, state }: { conversation: string; state: ConversationState }) {
  const live = useTurns((turns) => turns[conversation]);
  if (live) return <Streaming live={live} />;
  if (state === "running") return <RunningElsewhere />;
  return (
    state === "interrupted" && (
      <Callout tone="warning" actions={<Button onClick={() => retry(conversation)}>Carry on</Button>}>
        This turn was interrupted. Nothing that it already did will be done again.
      </Callout>
    )
  );
}

function Streaming({ live: { text, thinking, output, activity } }: { live: Live }) {
  const isWriting = text.tail !== "";
  return (
    <article className="reply live" aria-label="Reins">
      <Thinking text={thinking} />
      {isWriting && <StreamedMarkdown stream={text} />}
      <Busy>{activity ?? (isWriting ? "Writing" : "Working")}</Busy>
      {output && (
        <div className="output tail">
          <pre>{output}</pre>
        </div>
      )}
    </article>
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
