import { ArrowDown } from "lucide-react";
import type { ConversationView } from "../core/bindings";
import { Button, IconButton } from "../parts/Button";
import { showEarlier } from "../state/conversation";
import { useIsRunning } from "../state/turns";
import { EntryRow } from "./EntryRow";
import { TurnInProgress } from "./TurnInProgress";
import { useScrolling } from "./useScrolling";

export function Transcript({ view }: { view: ConversationView }) {
  const { entries } = view;
  const lastMessage = entries.findLast((entry) => entry.type === "user");
  const { viewport, content, isAtBottom, toBottom } = useScrolling(entries[0]?.id, lastMessage?.id);
  const isRunning = useIsRunning();
  const canCarryOn = !isRunning && view.state === "idle";
  return (
    <div className="transcript">
      <div ref={viewport} className="viewport">
        <div ref={content} className="entries column" role="log" aria-busy={isRunning}>
          {view.earlier !== null && (
            <Button className="earlier" onClick={showEarlier}>
              Show earlier messages
            </Button>
          )}
          {entries.map((entry) => (
            <EntryRow
              key={entry.id}
              conversation={view.id}
              entry={entry}
              isLatest={canCarryOn && entry === entries.at(-1)}
            />
          ))}
          <TurnInProgress conversation={view.id} state={view.state} />
        </div>
      </div>
      {!isAtBottom && (
        <IconButton icon={ArrowDown} look="plain" label="Go to the latest" className="to-bottom" onClick={toBottom} />
      )}
    </div>
  );
}
