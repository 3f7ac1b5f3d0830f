import { Clock, X } from "lucide-react";
import { type ConversationView, commands, type Queued } from "../core/bindings";
import { IconButton } from "../parts/Button";
import { attempt } from "../state/alert";
import { giveBack } from "../state/drafts";

export function Queue({ view }: { view: ConversationView }) {
  const takeBack = ({ id, text }: Queued) =>
    attempt(async () => (await commands.unqueue(id)) && giveBack(view.id, text));
  return (
    view.queued.length > 0 && (
      <ul className="list queue" aria-label="Queued messages">
        {view.queued.map((message) => (
          <li key={message.id}>
            <Clock />
            <span dir="auto" className="clipped grow">
              {message.text}
            </span>
            <span className="hint">Queued</span>
            <IconButton icon={X} label="Take back" className="small" onClick={() => takeBack(message)} />
          </li>
        ))}
      </ul>
    )
  );
}
