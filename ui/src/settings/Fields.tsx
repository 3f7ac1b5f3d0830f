import type { SettingGroup, SettingView } from "../core/bindings";
import { Field } from "./Field";
import { useSettings } from "./SettingsProvider";

export function Fields({ settings }: { settings: SettingView[] }) {
  return (
    <div className="fields">
      {settings.map((setting) => (
        <Field key={setting.key} setting={setting} />
      ))}
    </div>
  );
}

export function Group({ group }: { group: SettingGroup }) {
  return <Fields settings={useSettings().settings.filter((setting) => setting.group === group)} />;
}
