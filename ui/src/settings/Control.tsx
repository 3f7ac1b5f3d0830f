import { commands, type SettingView } from "../core/bindings";
import { Button } from "../parts/Button";
import { isComposing } from "../parts/keys";
import { showAlert } from "../state/alert";
import type { Editing } from "./useEditing";

export function Control({ setting, editing }: { setting: SettingView; editing: Editing }) {
  const { key, control, choices, value, pinnedBy } = setting;
  const { typed, problem, save } = editing;
  const shared = {
    id: key,
    disabled: pinnedBy !== null,
    "aria-describedby": `${key}-help`,
    "aria-invalid": problem !== null,
  };
  if (control === "switch") {
    const isOn = value === "true";
    return <button {...shared} type="button" role="switch" aria-checked={isOn} onClick={() => save(String(!isOn))} />;
  }
  if (control === "choice") {
    return (
      <select {...shared} value={value} onChange={(event) => save(event.target.value)}>
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </select>
    );
  }
  const typing = {
    value: typed ?? (control === "secret" ? "" : value),
    onChange: (event: { target: { value: string } }) => editing.type(event.target.value),
    onBlur: editing.leave,
  };
  if (control === "paragraph") return <textarea {...shared} {...typing} dir="auto" rows={6} />;
  if (control === "slider")
    return <input {...shared} {...typing} type="range" onPointerUp={editing.leave} onKeyUp={editing.leave} />;
  const isSecret = control === "secret";
  const browse = () => commands.pickFolder(value).then((folder) => folder && save(folder), showAlert);
  return (
    <>
      <input
        {...shared}
        {...typing}
        type={isSecret ? "password" : "text"}
        inputMode={control === "number" ? "numeric" : undefined}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        placeholder={isSecret ? value : undefined}
        onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && editing.submit()}
      />
      {control === "folder" && (
        <Button disabled={shared.disabled} onClick={browse}>
          Choose…
        </Button>
      )}
    </>
  );
}
