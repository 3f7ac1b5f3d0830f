import { EyeOff, Hand, Trash2 } from "lucide-react";
import { type ConversationSummary, commands } from "../core/bindings";
import { IconButton } from "../parts/Button";
import { openConversation, useConversation } from "../state/conversation";
import { openPanel } from "../state/panel";
import { useTurns } from "../state/turns";

export function ConversationRow({ conversation }: { conversation: ConversationSummary }) {
  const { id, title, needsApproval } = conversation;
  const isOpen = useConversation((open) => open.id === id);
  const isRunning = useTurns((turns) => turns[id] !== undefined);
  const confirmDelete = () =>
    openPanel({
      name: "confirm",
      title: "Delete this conversation?",
      text: `“${title}” will be erased for good, with its receipts and the means to undo them. Your files stay as they are.`,
      verb: "Delete",
      act: () => commands.deleteConversation(id),
    });
  return (
    <div className="conversation reveals">
      <button type="button" aria-current={isOpen} onClick={() => openConversation(id)}>
        <span dir="auto" className="clipped grow">
          {title}
        </span>
        {conversation.private && <EyeOff className="private" aria-label="Private" />}
        {isRunning ? (
          <span className="pulse" />
        ) : (
          needsApproval && <Hand className="waits" aria-label="Needs approval" />
        )}
      </button>
      <IconButton
        icon={Trash2}
        label={`Delete ${title}`}
        title="Delete"
        className="small revealed"
        onClick={confirmDelete}
      />
    </div>
  );
}
