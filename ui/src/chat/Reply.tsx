import { ChevronsUp, RotateCw, ThumbsDown, ThumbsUp } from "lucide-react";
import { commands } from "../core/bindings";
import { Markdown } from "../markdown/Markdown";
import { Button, IconButton } from "../parts/Button";
import { CopyButton } from "../parts/CopyButton";
import { Fold } from "../parts/Fold";
import { attempt } from "../state/alert";
import { retry, retryStronger } from "../state/turns";
import type { EntryProps } from "./EntryRow";
import { Sources } from "./Sources";
import { Thinking } from "./Thinking";

const THUMBS = [
  { rating: "up", icon: ThumbsUp, label: "Good reply" },
  { rating: "down", icon: ThumbsDown, label: "Poor reply" },
] as const;

export function Reply({ conversation, entry, isLatest }: EntryProps<"reply">) {
  if (!entry.text && !entry.thinking) return null;
  const tools = (
    <div className={isLatest || entry.rating ? "row" : "row revealed"}>
      <CopyButton label="Copy reply" text={entry.text} />
      {THUMBS.map(({ rating, icon, label }) => (
        <IconButton
          key={rating}
          icon={icon}
          label={label}
          className="small"
          aria-pressed={entry.rating === rating}
          onClick={() => attempt(() => commands.rate(conversation, entry.id, entry.rating === rating ? null : rating))}
        />
      ))}
      {isLatest && (
        <>
          <IconButton icon={RotateCw} label="Retry" className="small" onClick={() => retry(conversation)} />
          <Button
            look="quiet"
            className="small stronger"
            aria-label="Try a stronger model"
            onClick={() => retryStronger(conversation)}
          >
            <ChevronsUp /> <span>Try a stronger model</span>
          </Button>
        </>
      )}
    </div>
  );
  return (
    <article className="reply reveals" aria-label="Reins">
      <Thinking text={entry.thinking} />
      {entry.text && <Markdown text={entry.text} />}
      {entry.footer && (
        <Fold className="footer" label={<span className="clipped">{entry.footer}</span>} beside={tools}>
          {entry.why && (
            <section className="sources why">
              <h3>Why this model</h3>
              <p>{entry.why}</p>
            </section>
          )}
          <Sources conversation={conversation} reply={entry.id} />
        </Fold>
      )}
    </article>
  );
}
