import { Eraser } from "lucide-react";
import { commands } from "../core/bindings";
import { IconButton } from "../parts/Button";
import { CopyButton } from "../parts/CopyButton";
import { openPanel } from "../state/panel";
import type { EntryProps } from "./EntryRow";

export function UserMessage({ conversation, entry }: EntryProps<"user">) {
  const confirmErase = () =>
    openPanel({
      name: "confirm",
      title: "Erase this message?",
      text: "Its text is erased from this computer for good, and no model is sent it again. Replies to it stay.",
      verb: "Erase",
      act: () => commands.eraseMessage(conversation, entry.id),
    });
  return (
    <article className="user reveals" aria-label="You">
      {entry.text !== null && (
        <div className="row revealed">
          <IconButton icon={Eraser} label="Erase message" className="small" onClick={confirmErase} />
          <CopyButton label="Copy message" text={entry.text} />
        </div>
      )}
      <p dir="auto" className={entry.text === null ? "bubble erased" : "bubble"}>
        {entry.text ?? "Message erased"}
      </p>
    </article>
  );
}
