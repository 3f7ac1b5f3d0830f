import { ArrowDown } from "lucide-react";
import type { ConversationView } from "../core/bindings";
import { Button, IconButton } from "../parts/Button";
import { showEarlier, showLater, useConversation } from "../state/conversation";
import { useIsRunning, useTurns } from "../state/turns";
import { EntryRow } from "./EntryRow";
import { UnfinishedTurn } from "./UnfinishedTurn";
import { useScrolling } from "./useScrolling";

export function Transcript({ view }: { view: ConversationView }) {
  const { entries } = view;
  const { hit, excerpt } = useConversation();
  const lastMessage = entries.findLast((entry) => entry.type === "user");
  const { viewport, content, isAtBottom, toBottom } = useScrolling(entries[0]?.id, lastMessage?.id, hit);
  const lastMove = entries.findLast((entry) => entry.type !== "notice");
  const isRunning = useIsRunning();
  const isLive = useTurns((turns) => turns[view.id] !== undefined);
  const canCarryOn = !isRunning && !excerpt && view.state === "idle";
  return (
    <div className="transcript">
      <div ref={viewport} className="viewport" tabIndex={0}>
        <div ref={content} className="entries column" role="log" aria-label="Messages" aria-busy={isRunning}>
          {view.earlier !== null && (
            <Button className="earlier" onClick={showEarlier}>
              Show earlier messages
            </Button>
          )}
          {[...entries, ...(isLive && !excerpt ? [undefined] : [])].map((entry, index) => {
            // A reply goes by what it follows, which is known before it has an id.
            const key = entry && entry.type !== "reply" ? entry.id : `after ${entries[index - 1]?.id}`;
            const versions = view.versions.findLast((found) => found.entry === entry?.id);
            // A change to the plan leaves a notice, and the options of a question about it no longer fit.
            const isOutdated = entry?.type === "halt" && entry.question !== null && entry !== entries.at(-1);
            const isLatest = canCarryOn && entry === lastMove && !isOutdated;
            const row = (
              <EntryRow key={key} conversation={view.id} entry={entry} isLatest={isLatest} versions={versions} />
            );
            return entry?.id === hit ? (
              <div key={key} className="found">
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
          {!excerpt && !isLive && <UnfinishedTurn conversation={view.id} state={view.state} />}
        </div>
      </div>
      {!isAtBottom && !excerpt && (
        <IconButton icon={ArrowDown} look="plain" label="Go to the latest" className="to-bottom" onClick={toBottom} />
      )}
    </div>
  );
}
