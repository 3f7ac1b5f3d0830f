import { Fragment } from "react";
import type { SettingGroup, SettingView } from "../core/bindings";
import { Field } from "./Field";
import { useSettings } from "./SettingsProvider";

/** The parts of a long group, each by its first setting. */
const HEADINGS: Record<string, string> = {
  enableEmail: "Sending",
  enableInbox: "Inbox",
  calendarSubscriptions: "Calendars",
  confirmRiskyRequests: "Caution",
  hookRunStart: "Hooks",
  dangerouslySkipPermissions: "Approvals",
};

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
  const settings = useSettings().settings.filter((setting) => setting.group === group);
  return (
    <div className="fields">
      {settings.map((setting) => (
        <Fragment key={setting.key}>
          {HEADINGS[setting.key] && <h3>{HEADINGS[setting.key]}</h3>}
          <Field setting={setting} />
        </Fragment>
      ))}
    </div>
  );
}
