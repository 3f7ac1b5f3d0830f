import type { ChangeEvent } from "react";
import { commands, type SettingView } from "../core/bindings";
import { Button } from "../parts/Button";
import { isComposing } from "../parts/keys";
import { Switch } from "../parts/Switch";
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
    return <Switch {...shared} isOn={value === "true"} onSwitch={(isOn) => save(String(isOn))} />;
  }
  const typing = {
    ...shared,
    value: typed ?? (control === "secret" ? "" : value),
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => editing.type(event.target.value),
    onBlur: editing.leave,
  };
  if (control === "paragraph") return <textarea {...typing} dir="auto" rows={6} />;
  if (control === "slider") {
    return (
      <>
        <input {...typing} type="range" onPointerUp={editing.leave} onKeyUp={editing.leave} />
        <output htmlFor={key}>{typing.value}</output>
      </>
    );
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
  const isSecret = control === "secret";
  const browse = () => commands.pickFolder(value).then((folder) => folder && save(folder), showAlert);
  return (
    <>
      <input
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
