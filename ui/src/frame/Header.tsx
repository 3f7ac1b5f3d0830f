import { ChevronDown, Hand, Laptop } from "lucide-react";
import { COMMANDS, run, useSituation } from "../commands/table";
import { commands, type Status } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button, IconButton } from "../parts/Button";
import { shortcutLabel } from "../parts/keys";
import { modelName } from "../parts/modelName";
import { openConversation, useConversation } from "../state/conversation";

export function Header({ status }: { status: Status }) {
  const view = useConversation((open) => open.view);
  return (
    <header className="header">
      <CommandButton id="conversations" />
      <h1 dir="auto" className="clipped">
        {view?.title || <span className="unseen">New conversation</span>}
      </h1>
      <Waiting />
      {view?.private && (
        <span className="tag" title="It neither reads nor writes memory">
          Private
        </span>
      )}
      {view?.shelf === "archived" && (
        <span className="tag roomy" title="A new message brings it back">
          Archived
        </span>
      )}
      <Button
        look="quiet"
        className="model-button"
        title={`${status.backendLabel}. Choose a model`}
        aria-haspopup="dialog"
        onClick={() => run("model")}
      >
        {status.localOnly && <Laptop aria-label="Kept on this machine" />}
        <span className="clipped">{status.model ? modelName(status.model) : status.backendLabel}</span>
        <ChevronDown />
      </Button>
      <CommandButton id="new" />
      <CommandButton id="search" />
      {["undo", "activity", "export", "memory", "cost"].map((id) => (
        <CommandButton key={id} id={id} className="roomy" />
      ))}
      <CommandButton id="help" />
      <CommandButton id="config" />
    </header>
  );
}

function CommandButton({ id, className }: { id: string; className?: string }) {
  const situation = useSituation();
  const command = COMMANDS.find((row) => row.id === id);
  if (!command) return null;
  const { label, icon, key, given } = command;
  return (
    <IconButton
      icon={icon}
      label={label}
      className={className}
      title={key ? `${label} (${shortcutLabel(key)})` : label}
      disabled={!given(situation)}
      onClick={() => run(id)}
    />
  );
}

/** Leads to the other conversations that wait for approval, also when the list is hidden. */
function Waiting() {
  const open = useConversation(({ id }) => id);
  const others = useLiveReport(commands.waitingConversations).value?.filter(({ id }) => id !== open) ?? [];
  const [next] = others;
  return (
    next && (
      <Button
        look="quiet"
        className="small waiting"
        aria-label={`${others.length} waiting for approval`}
        title={`“${next.title}” waits for your approval`}
        onClick={() => openConversation(next.id)}
      >
        <Hand /> {others.length} <span className="roomy">waiting</span>
      </Button>
    )
  );
}
