import { Archive, ArchiveRestore, Ellipsis, EyeOff, Hand, Pencil, PencilLine, Pin, PinOff, Trash2 } from "lucide-react";
import { type MouseEvent, useState } from "react";
import type { ConversationSummary } from "../core/bindings";
import { IconButton } from "../parts/Button";
import { Menu, type Point } from "../parts/Menu";
import { openConversation, useConversation } from "../state/conversation";
import { useDrafts } from "../state/drafts";
import { useTurns, useUnread } from "../state/turns";
import { confirmDelete, shelve, startRenaming } from "./organize";

export function ConversationRow({ conversation }: { conversation: ConversationSummary }) {
  const { id, shelf } = conversation;
  const title = conversation.title || "Draft";
  const isOpen = useConversation((open) => open.id === id);
  const [menuAt, setMenuAt] = useState<Point | null>(null);
  const openMenu = (event: MouseEvent) => {
    event.preventDefault();
    const { left, bottom } = event.currentTarget.getBoundingClientRect();
    setMenuAt({ x: event.button === 2 ? event.clientX : left, y: bottom });
  };
  const items = [
    { label: "Rename", icon: Pencil, run: () => startRenaming({ id, title }) },
    shelf === "pinned"
      ? { label: "Unpin", icon: PinOff, run: () => shelve(id, "recent") }
      : { label: "Pin", icon: Pin, run: () => shelve(id, "pinned") },
    shelf === "archived"
      ? { label: "Unarchive", icon: ArchiveRestore, run: () => shelve(id, "recent") }
      : { label: "Archive", icon: Archive, run: () => shelve(id, "archived") },
    { label: "Delete", icon: Trash2, run: () => confirmDelete({ id, title }) },
  ];
  return (
    <div className="conversation reveals">
      <button type="button" aria-current={isOpen} onClick={() => openConversation(id)} onContextMenu={openMenu}>
        <span dir="auto" className="clipped grow">
          {title}
        </span>
        {conversation.private && <EyeOff className="quiet" aria-label="Private" />}
        <Badge conversation={conversation} isOpen={isOpen} />
      </button>
      <IconButton
        icon={Ellipsis}
        label={`Options for ${title}`}
        title="Options"
        aria-haspopup="menu"
        className="small revealed"
        onClick={openMenu}
      />
      {menuAt && <Menu label={title} at={menuAt} items={items} onClose={() => setMenuAt(null)} />}
    </div>
  );
}

function Badge({
  conversation: { id, needsApproval },
  isOpen,
}: {
  conversation: ConversationSummary;
  isOpen: boolean;
}) {
  const isRunning = useTurns((turns) => turns[id] !== undefined);
  const isUnread = useUnread((unread) => unread[id]);
  const hasDraft = useDrafts((drafts) => Boolean(drafts[id]));
  if (isRunning) return <span className="pulse" role="img" aria-label="Running" />;
  if (needsApproval) return <Hand className="waits" aria-label="Needs approval" />;
  if (isUnread) return <span className="unread" role="img" aria-label="Unread" />;
  return hasDraft && !isOpen && <PencilLine className="quiet" aria-label="Has a draft" />;
}
