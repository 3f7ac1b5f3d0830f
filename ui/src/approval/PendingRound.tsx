import { useState } from "react";
import type { ConversationView } from "../core/bindings";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { usePanel } from "../state/panel";
import { useIsRunning } from "../state/turns";
import { ApprovalDialog } from "./ApprovalDialog";
import { useRound } from "./useRound";
import { useTypingPause } from "./useTypingPause";

export function PendingRound({ view }: { view: ConversationView }) {
  const isRunning = useIsRunning();
  return !isRunning && view.pending.length > 0 && <Waiting view={view} />;
}

/** The dialog comes up by itself, but not over another one and not in the middle of a word. */
function Waiting({ view }: { view: ConversationView }) {
  const round = useRound(view);
  const [wish, setWish] = useState<"none" | "open" | "aside">("none");
  const hasPaused = useTypingPause();
  const isCovered = usePanel(({ panel }) => panel !== null);
  const count = view.pending.length;
  return (
    <>
      <Callout tone="warning" actions={<Button onClick={() => setWish("open")}>Review</Button>}>
        <strong>{count === 1 ? "An action waits" : `${count} actions wait`} for your approval.</strong> A new message
        declines {count === 1 ? "it" : "them"}.
      </Callout>
      {!isCovered && (wish === "open" || (wish === "none" && hasPaused)) && (
        <ApprovalDialog pending={view.pending} round={round} onPutAside={() => setWish("aside")} />
      )}
    </>
  );
}
