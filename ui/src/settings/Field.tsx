import { Lock, RotateCcw } from "lucide-react";
import { commands, type SettingView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { IconButton } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { Control } from "./Control";
import { SecretFailure } from "./KeychainNotice";
import { useEditing } from "./useEditing";

export function Field({ setting }: { setting: SettingView }) {
  const { key, label, help, control, pinnedBy, isDefault } = setting;
  const editing = useEditing(setting);
  const canReset = !isDefault && !pinnedBy && !["switch", "choice", "slider"].includes(control);
  const reset = control === "secret" ? `Forget ${label}` : `Reset ${label}`;
  return (
    <div className={`field for-${control}`}>
      <div className="field-name">
        <label htmlFor={key}>{label}</label>
        <p id={`${key}-help`} className="hint">
          {help}
        </p>
        {pinnedBy && (
          <p className="hint pin">
            <Lock /> Pinned by <code>{pinnedBy}</code>
          </p>
        )}
      </div>
      <div className="field-control">
        {canReset && <IconButton icon={RotateCcw} label={reset} className="small" onClick={() => editing.save("")} />}
        <Control setting={setting} editing={editing} />
      </div>
      <SecretFailure problem={editing.problem} onRetry={editing.submit} />
      {key === "quickHotkey" && <HotkeyRefusal />}
    </div>
  );
}

/** Only the desktop can tell whether the keys are free. */
function HotkeyRefusal() {
  const { value: refusal } = useLiveReport(commands.bindHotkey);
  return refusal && <Callout tone="warning">{refusal}</Callout>;
}
