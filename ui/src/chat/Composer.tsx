import { ArrowUp, Paperclip, Square } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import { attachPasted, pickAttachments } from "../attachments/attach";
import { UnsentChips } from "../attachments/Chips";
import { useSlash } from "../commands/slash";
import { IconButton } from "../parts/Button";
import { isComposing, shortcutLabel } from "../parts/keys";
import { setDraft, useDrafts } from "../state/drafts";
import { send, stop, useIsRunning, useTurns } from "../state/turns";

export function Composer({ conversation }: { conversation: string | null }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const draft = useDrafts((drafts) => drafts[conversation ?? ""] ?? "");
  const stoppable = useTurns((turns) => (conversation && turns[conversation] ? conversation : null));
  const isRunning = useIsRunning();
  const slash = useSlash(draft, (text) => setDraft(conversation, text));

  // biome-ignore lint/correctness/useExhaustiveDependencies: each conversation opens ready for typing
  useEffect(() => field.current?.focus(), [conversation]);

  // Typing with the focus nowhere in particular goes to the composer.
  useEffect(() => {
    const takeKey = (event: globalThis.KeyboardEvent) => {
      const isCharacter = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
      const isInField = event.target instanceof Element && event.target.matches("input, textarea");
      if (isCharacter && !isInField && !document.querySelector("dialog[open]")) field.current?.focus();
    };
    document.addEventListener("keydown", takeKey);
    return () => document.removeEventListener("keydown", takeKey);
  }, []);

  useLayoutEffect(() => {
    const box = field.current;
    if (!box?.parentElement) return;
    // The frame keeps its height during the measuring, or the transcript would lose its place.
    box.parentElement.style.minHeight = `${box.parentElement.offsetHeight}px`;
    box.style.height = "auto";
    if (draft) box.style.height = `${box.scrollHeight}px`;
    box.parentElement.style.minHeight = "";
  }, [draft]);

  const submit = () => {
    if (!draft.trim() || slash.takeDraft()) return;
    setDraft(conversation, "");
    send(draft);
    field.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || slash.takeKey(event)) return;
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      submit();
    } else if (event.key === "Escape" && stoppable) {
      stop(stoppable);
    } else if (event.key === "ArrowUp" && !draft) {
      document.querySelector<HTMLElement>(".answers > :last-child")?.focus();
    }
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Cells copied from a spreadsheet come with a picture of themselves.
    if (files.length === 0 || types.includes("text/plain")) return;
    event.preventDefault();
    void attachPasted([...files]);
  };
  return (
    <div className="composer">
      {slash.suggestions}
      {conversation && <UnsentChips key={conversation} conversation={conversation} />}
      <IconButton
        icon={Paperclip}
        label="Attach files"
        title={`Attach files (${shortcutLabel("O")})`}
        className="attach"
        onClick={pickAttachments}
      />
      <textarea
        {...slash.aria}
        ref={field}
        dir="auto"
        rows={1}
        aria-label="Message"
        placeholder={isRunning ? "Queue a message" : "Message Reins, or type / for commands"}
        value={draft}
        onChange={(event) => setDraft(conversation, event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {stoppable && (
        <IconButton
          icon={Square}
          look="plain"
          label="Stop"
          title="Stop (Esc)"
          className="stop"
          onClick={() => stop(stoppable)}
        />
      )}
      <IconButton
        icon={ArrowUp}
        look="primary"
        label="Send"
        title="Send (Enter)"
        disabled={!draft.trim()}
        onClick={submit}
      />
    </div>
  );
}
