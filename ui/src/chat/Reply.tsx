import { RotateCw } from "lucide-react";
import { Markdown } from "../markdown/Markdown";
import { IconButton } from "../parts/Button";
import { CopyButton } from "../parts/CopyButton";
import { Fold } from "../parts/Fold";
import { retry } from "../state/turns";
import type { EntryProps } from "./EntryRow";
import { Sources } from "./Sources";
import { Thinking } from "./Thinking";

export function Reply({ conversation, entry, isLatest }: EntryProps<"reply">) {
  if (!entry.text && !entry.thinking) return null;
  const tools = (
    <div className={isLatest ? "row" : "row revealed"}>
      <CopyButton label="Copy reply" text={entry.text} />
      {isLatest && <IconButton icon={RotateCw} label="Retry" className="small" onClick={() => retry(conversation)} />}
    </div>
  );
  return (
    <article className="reply reveals" aria-label="Reins">
      <Thinking text={entry.thinking} />
      {entry.text && <Markdown text={entry.text} />}
      {entry.footer && (
        <Fold className="footer" label={<span className="clipped">{entry.footer}</span>} beside={tools}>
          <Sources conversation={conversation} reply={entry.id} />
        </Fold>
      )}
    </article>
  );
}
