import { Eraser, Pencil } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { Chips } from "../attachments/Chips";
import { commands, type Id } from "../core/bindings";
import { Button, IconButton } from "../parts/Button";
import { CopyButton } from "../parts/CopyButton";
import { isComposing } from "../parts/keys";
import { giveBack } from "../state/drafts";
import { openPanel } from "../state/panel";
import { editMessage, useIsRunning } from "../state/turns";
import type { EntryProps } from "./EntryRow";
import { focusComposer } from "./focusComposer";
import { VersionSwitch } from "./VersionSwitch";

export function UserMessage({ conversation, entry, versions }: EntryProps<"user">) {
  const [mode, setMode] = useState<"read" | "edit" | "left">("read");
  const confirmErase = () =>
    openPanel({
      name: "confirm",
      title: "Erase this message?",
      text: "Its text is erased from this computer for good, and no model is sent it again. Replies to it stay.",
      verb: "Erase",
      act: () => commands.eraseMessage(conversation, entry.id),
    });
  if (mode === "edit") {
    return (
      <Editor conversation={conversation} first={entry.text ?? ""} message={entry.id} onLeave={() => setMode("left")} />
    );
  }
  const canScroll = entry.text !== null && (entry.text.length > 400 || entry.text.split("\n").length > 12);
  return (
    <article className="user reveals" aria-label="You">
      <Chips files={entry.attachments} />
      {entry.text !== null && (
        <div className="row revealed">
          <IconButton icon={Eraser} label="Erase message" className="small" onClick={confirmErase} />
          <CopyButton label="Copy message" text={entry.text} />
          <IconButton
            icon={Pencil}
            label="Edit message"
            className="small"
            autoFocus={mode === "left"}
            onClick={() => setMode("edit")}
          />
        </div>
      )}
      <p dir="auto" className={entry.text === null ? "bubble erased" : "bubble"} tabIndex={canScroll ? 0 : undefined}>
        {entry.text ?? "Message erased"}
      </p>
      <VersionSwitch conversation={conversation} versions={versions} />
    </article>
  );
}

interface EditorProps {
  conversation: string;
  message: Id;
  first: string;
  onLeave: () => void;
}

function Editor({ conversation, message, first, onLeave }: EditorProps) {
  const [text, setText] = useState(first);
  const canSend = !useIsRunning() && text.trim() !== "";
  // An edit that is neither sent nor cancelled, as on going to another conversation, becomes the draft.
  const unsent = useRef("");
  useEffect(() => () => void (unsent.current && giveBack(conversation, unsent.current)), [conversation]);
  const type = (typed: string) => {
    unsent.current = typed;
    setText(typed);
  };
  const leave = () => {
    unsent.current = "";
    onLeave();
  };
  const send = () => {
    leave();
    editMessage(conversation, message, text);
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "Escape") leave();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (canSend) send();
  };
  return (
    <div className="editing">
      <textarea
        ref={focusAtEnd}
        dir="auto"
        rows={Math.min(12, text.split("\n").length + 1 + Math.floor(text.length / 90))}
        aria-label="Edited message"
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <p className="hint grow">The earlier version is kept, and so is whatever it did.</p>
        <Button onClick={leave}>Cancel</Button>
        <Button look="primary" disabled={!canSend} onClick={send}>
          Send again
        </Button>
      </div>
    </div>
  );
}

function focusAtEnd(field: HTMLTextAreaElement | null): void {
  field?.focus();
  field?.scrollIntoView({ block: "nearest" });
  field?.setSelectionRange(field.value.length, field.value.length);
}
