import { useCallback, useState } from "react";
import { commands, type Status } from "./core/bindings";
import { useLiveReport } from "./core/reports";
import { CannotStart } from "./frame/CannotStart";
import { Frame } from "./frame/Frame";
import { onDemand } from "./parts/onDemand";
import { useConversation } from "./state/conversation";

const Setup = onDemand(async () => (await import("./setup/Setup")).Setup);

export function App() {
  const id = useConversation((open) => open.id);
  const { value: status, problem } = useLiveReport(useCallback(() => commands.status(id), [id]));
  // A conversation that another program deleted is about to be closed.
  if (problem && problem.code !== "not_found") return <CannotStart problem={problem} />;
  return status && <Started status={status} />;
}

function Started({ status }: { status: Status }) {
  // Set-up goes on after the back end is chosen, which is when the core stops asking for it.
  const [isSettingUp, setSettingUp] = useState(status.needsSetup);
  return isSettingUp ? <Setup onDone={() => setSettingUp(false)} /> : <Frame status={status} />;
}
