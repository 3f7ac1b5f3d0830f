import { ArrowDown } from "lucide-react";
import type { ConversationView } from "../core/bindings";
import { Button, IconButton } from "../parts/Button";
import { showEarlier, showLater, useConversation } from "../state/conversation";
import { useIsRunning } from "../state/turns";
import { EntryRow } from "./EntryRow";
import { TurnInProgress } from "./TurnInProgress";
import { useScrolling } from "./useScrolling";

export function Transcript({ view }: { view: ConversationView }) {
  const { entries } = view;
  const { hit, excerpt } = useConversation();
  const lastMessage = entries.findLast((entry) => entry.type === "user");
  const { viewport, content, isAtBottom, toBottom } = useScrolling(entries[0]?.id, lastMessage?.id, hit);
  const lastMove = entries.findLast((entry) => entry.type !== "notice");
  const isRunning = useIsRunning();
  const canCarryOn = !isRunning && !excerpt && view.state === "idle";
  return (
    <div className="transcript">
      <div ref={viewport} className="viewport">
        <div ref={content} className="entries column" role="log" aria-busy={isRunning}>
          {view.earlier !== null && (
            <Button className="earlier" onClick={showEarlier}>
              Show earlier messages
            </Button>
          )}
          {entries.map((entry) => {
            const isLatest = canCarryOn && entry === lastMove;
            const row = <EntryRow key={entry.id} conversation={view.id} entry={entry} isLatest={isLatest} />;
            return entry.id === hit ? (
              <div key={entry.id} className="found">
                {row}
              </div>
            ) : (
              row
            );
          })}
          {excerpt?.later && (
            <Button className="later" onClick={showLater}>
              Show later messages
            </Button>
          )}
          {!excerpt && <TurnInProgress conversation={view.id} state={view.state} />}
        </div>
      </div>
      {!isAtBottom && !excerpt && (
        <IconButton icon={ArrowDown} look="plain" label="Go to the latest" className="to-bottom" onClick={toBottom} />
      )}
    </div>
  );
}
