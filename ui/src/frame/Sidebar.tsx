import { Archive, ArrowLeft, EyeOff } from "lucide-react";
import { Fragment, type KeyboardEvent, useCallback, useState } from "react";
import { run } from "../commands/table";
import { type ConversationSummary, commands } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button, IconButton } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { dayOf } from "../parts/figures";
import { Logo } from "../parts/Logo";
import { useConversation } from "../state/conversation";
import { saveDrafts } from "../state/drafts";
import { ConversationRow } from "./ConversationRow";

const PAGE = 100;

export function Sidebar() {
  const [isArchive, setArchive] = useState(false);
  return (
    <nav className="sidebar" aria-label="Conversations" onKeyDown={moveFocus}>
      <div className="brand">
        <Logo size={24} /> <span className="grow">{isArchive ? "Archive" : "Reins"}</span>
        <IconButton icon={EyeOff} label="New private conversation" onClick={() => run("private")} />
      </div>
      <List key={String(isArchive)} isArchive={isArchive} />
      <Button look="quiet" className="shelf" onClick={() => setArchive(!isArchive)}>
        {isArchive ? <ArrowLeft /> : <Archive />}
        {isArchive ? "Back to conversations" : "Archived"}
      </Button>
    </nav>
  );
}

function List({ isArchive }: { isArchive: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  const open = useConversation(({ id }) => id);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a conversation that is left with only a draft is listed
  const read = useCallback(
    () => saveDrafts().then(() => commands.conversations(isArchive, limit)),
    [isArchive, limit, open],
  );
  const { value: conversations, problem } = useLiveReport(read);
  const headings = conversations?.map(headingOf) ?? [];
  return (
    <div className="conversations">
      <Failure problem={problem} />
      {conversations?.length === 0 && (
        <p className="hint">
          {isArchive
            ? "Nothing is archived. Archive a conversation from its options to tidy the list; search still finds it."
            : "Send a message, and its conversation is listed here."}
        </p>
      )}
      {conversations?.map((conversation, index) => (
        <Fragment key={conversation.id}>
          {headings[index] !== headings[index - 1] && <h2>{headings[index]}</h2>}
          <ConversationRow conversation={conversation} />
        </Fragment>
      ))}
      {conversations?.length === limit && (
        <Button look="quiet" onClick={() => setLimit(limit + PAGE)}>
          Show older
        </Button>
      )}
    </div>
  );
}

function headingOf({ shelf, updated }: ConversationSummary): string {
  return shelf === "pinned" ? "Pinned" : dayOf(updated);
}

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("[aria-current]")];
  const now = rows.indexOf(event.target as HTMLElement);
  if (!step || now < 0) return;
  event.preventDefault();
  rows[now + step]?.focus();
}
