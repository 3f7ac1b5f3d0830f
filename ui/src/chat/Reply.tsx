import { ChevronsUp, Flag, RotateCw, ThumbsDown, ThumbsUp } from "lucide-react";
import { useRef } from "react";
import { commands } from "../core/bindings";
import { Markdown, StreamedMarkdown } from "../markdown/Markdown";
import { EMPTY_STREAM, extend } from "../markdown/stream";
import { Busy } from "../parts/Busy";
import { Button, IconButton } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { CopyButton } from "../parts/CopyButton";
import { Fold } from "../parts/Fold";
import { attempt } from "../state/alert";
import type { Live } from "../state/live";
import { retry, retryStronger, useTurns } from "../state/turns";
import type { EntryProps } from "./EntryRow";
import { Sources } from "./Sources";
import { Thinking } from "./Thinking";
import { VersionSwitch } from "./VersionSwitch";
import { Why } from "./Why";

const THUMBS = [
  { rating: "up", icon: ThumbsUp, label: "Good reply" },
  { rating: "down", icon: ThumbsDown, label: "Poor reply" },
] as const;

/** Drawing a longer reply again, once it has streamed, would drop frames. */
const REDRAWN_CHARS = 8000;

/** One component before and after the reply is logged, so that what was streamed can stay on the page. */
export function Reply({ entry, ...rest }: Omit<EntryProps, "entry"> & Partial<Pick<EntryProps<"reply">, "entry">>) {
  const live = useTurns((turns) => (entry ? undefined : turns[rest.conversation]));
  const streamed = useRef(EMPTY_STREAM);
  if (live) streamed.current = live.text;
  const { source } = streamed.current;
  const isKept = !entry || (source.length > REDRAWN_CHARS && entry.text.startsWith(source));
  if (entry && isKept && entry.text !== source)
    streamed.current = extend(streamed.current, entry.text.slice(source.length));
  if (entry && !entry.text && !entry.thinking) return <VersionSwitch {...rest} />;
  return (
    <article className={entry ? "reply reveals" : "reply live"} aria-label="Reins">
      <Thinking text={(entry ?? live)?.thinking ?? ""} />
      {isKept ? source && <StreamedMarkdown stream={streamed.current} /> : entry.text && <Markdown text={entry.text} />}
      {entry?.standing?.grounds === "contradicted" && <Doubts doubts={entry.standing.doubts} />}
      {entry ? <Footer entry={entry} {...rest} /> : live && <Progress live={live} />}
    </article>
  );
}

function Doubts({ doubts }: { doubts: string[] }) {
  return (
    <Callout tone="warning" icon={Flag}>
      <strong>The log does not bear this out.</strong> Go by the receipts.
      <ul className="doubts">
        {doubts.map((doubt, index) => (
          <li key={index} dir="auto" className="sentence">
            {doubt}
          </li>
        ))}
      </ul>
    </Callout>
  );
}

function Progress({ live: { text, output, activity } }: { live: Live }) {
  return (
    <>
      <Busy>{activity ?? (text.source ? "Writing" : "Working")}</Busy>
      {output && (
        <div className="output tail" tabIndex={0}>
          <pre>{output}</pre>
        </div>
      )}
    </>
  );
}

function Footer({ conversation, entry, isLatest, versions }: EntryProps<"reply">) {
  const versionSwitch = <VersionSwitch conversation={conversation} versions={versions} />;
  if (!entry.footer) return versionSwitch;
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
          <IconButton icon={RotateCw} label="Regenerate" className="small" onClick={() => retry(conversation)} />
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
    <Fold
      className="footer"
      label={
        <span className="clipped">
          {entry.standing && (
            <>
              <span className="standing" data-grounds={entry.standing.grounds}>
                {entry.standing.label}
              </span>{" "}
              ·{" "}
            </>
          )}
          {entry.footer}
        </span>
      }
      beside={
        <>
          {versionSwitch}
          {tools}
        </>
      }
    >
      <Sources conversation={conversation} reply={entry.id} />
      <Why conversation={conversation} reply={entry.id} />
    </Fold>
  );
}
