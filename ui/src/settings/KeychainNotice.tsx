import { commands, type Problem } from "../core/bindings";
import { useReport } from "../core/reports";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { useSetting } from "./SettingsProvider";
import { saveSetting } from "./save";

const STORAGE = "secretStorage";

/** It appears late, so it belongs below anything that can be clicked. */
export function KeychainNotice() {
  return useSetting(STORAGE)?.value === "keychain" && <Probe />;
}

function Probe() {
  const { value: problem } = useReport(commands.keychainProblem);
  return problem && <StorageChoice cause={problem.message} />;
}

/** Why something was not saved, with the ways on where it was for want of a keychain. */
export function SecretFailure({ problem, onRetry }: { problem: Problem | null; onRetry: () => void }) {
  return problem?.code === "no_keychain" ? <StorageChoice onChosen={onRetry} /> : <Failure problem={problem} />;
}

/** The ways to keep a secret without a keychain. */
function StorageChoice({ cause, onChosen }: { cause?: string; onChosen?: () => void }) {
  const others = useSetting(STORAGE)?.choices.filter(({ value }) => value !== "keychain");
  const { problem, run } = useTask();
  return (
    <Callout tone="warning">
      <p title={cause}>
        <strong>{onChosen ? "Not saved: the" : "The"} system keychain is locked or missing.</strong> Unlock it, or
        choose where keys and passwords go:
      </p>
      <div className="row wrap">
        {others?.map(({ value, label }) => (
          <Button key={value} onClick={() => run(() => saveSetting(STORAGE, value).then(onChosen))}>
            {label}
          </Button>
        ))}
      </div>
      <Failure problem={problem} />
    </Callout>
  );
}
