import { ChevronLeft, ChevronRight } from "lucide-react";
import { commands, type Id, type Versions } from "../core/bindings";
import { IconButton } from "../parts/Button";
import { attempt } from "../state/alert";
import { showLatest } from "../state/conversation";
import { useIsRunning } from "../state/turns";

/** A switch is drawn anew with the version that it leads to, and takes the focus along. */
let ledTo: Id | undefined;

export function switchVersion(conversation: string, start: Id): Promise<void> {
  ledTo = start;
  return attempt(() => commands.switchVersion(conversation, start).then(showLatest));
}

export function VersionSwitch({ conversation, versions }: { conversation: string; versions?: Versions }) {
  const isRunning = useIsRunning();
  if (!versions) return null;
  const { starts, shown } = versions;
  const step = (by: number) => {
    const start = starts[shown + by];
    return { disabled: isRunning || start === undefined, onClick: () => start && switchVersion(conversation, start) };
  };
  const takeFocus = (box: HTMLElement | null) => {
    if (!box || ledTo !== starts[shown]) return;
    ledTo = undefined;
    requestAnimationFrame(() => box.querySelector<HTMLElement>(":enabled")?.focus());
  };
  return (
    <div ref={takeFocus} className="row versions">
      <IconButton icon={ChevronLeft} label="Previous version" className="small" {...step(-1)} />
      {shown + 1} / {starts.length}
      <IconButton icon={ChevronRight} label="Next version" className="small" {...step(1)} />
    </div>
  );
}
