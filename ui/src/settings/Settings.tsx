import { useEffect } from "react";
import { Dialog } from "../parts/Dialog";
import { Sections } from "../parts/Sections";
import { closePanel } from "../state/panel";
import { Proposal } from "./Proposal";
import { SettingsProvider } from "./SettingsProvider";
import { SECTIONS, type SectionName } from "./sections";

export function Settings({ section = "Models", setting }: { section?: SectionName; setting?: string }) {
  return (
    <Dialog title="Settings" className="settings" onClose={closePanel}>
      <SettingsProvider>
        <Sections sections={SECTIONS} first={section} />
        {setting && <FocusOn setting={setting} />}
      </SettingsProvider>
      <Proposal />
    </Dialog>
  );
}

function FocusOn({ setting }: { setting: string }) {
  useEffect(() => document.getElementById(setting)?.focus(), [setting]);
  return null;
}
