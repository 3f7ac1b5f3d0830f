import { ChevronDown, Laptop, PanelLeft } from "lucide-react";
import type { Status } from "../core/bindings";
import { Button, IconButton } from "../parts/Button";
import { shortcutLabel } from "../parts/keys";
import { modelName } from "../parts/modelName";
import { useConversation } from "../state/conversation";
import { openPanel } from "../state/panel";
import { useIsRunning } from "../state/turns";
import { SESSION_ACTIONS } from "./actions";

export function Header({ status, onToggleSidebar }: { status: Status; onToggleSidebar: () => void }) {
  const title = useConversation((open) => open.view?.title);
  const hasMessages = useConversation((open) => Boolean(open.view?.entries.length));
  const isPrivate = useConversation((open) => open.view?.private);
  const isRunning = useIsRunning();
  return (
    <header className="header">
      <IconButton
        icon={PanelLeft}
        label="Conversations"
        title={`Conversations (${shortcutLabel("b")})`}
        onClick={onToggleSidebar}
      />
      <h1 dir="auto" className="clipped">
        {title}
      </h1>
      {isPrivate && (
        <span className="tag" title="It neither reads nor writes memory">
          Private
        </span>
      )}
      <Button
        look="quiet"
        className="model-button"
        title={`${status.backendLabel}. Choose a model (${shortcutLabel("e")})`}
        aria-haspopup="dialog"
        onClick={() => openPanel({ name: "models" })}
      >
        {status.localOnly && <Laptop aria-label="Kept on this machine" />}
        <span className="clipped">{status.model ? modelName(status.model) : status.backendLabel}</span>
        <ChevronDown />
      </Button>
      {SESSION_ACTIONS.map(({ label, icon, key, needsFinishedTurn, run }) => (
        <IconButton
          key={label}
          icon={icon}
          label={label}
          title={key ? `${label} (${shortcutLabel(key)})` : label}
          disabled={needsFinishedTurn && (!hasMessages || isRunning)}
          onClick={run}
        />
      ))}
    </header>
  );
}
