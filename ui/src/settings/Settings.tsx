import * as Tabs from "@radix-ui/react-tabs";
import { Dialog } from "../parts/Dialog";
import { closePanel } from "../state/panel";
import { SettingsProvider } from "./SettingsProvider";
import { SECTIONS, type SectionName } from "./sections";

export function Settings({ section = "Models" }: { section?: SectionName }) {
  return (
    <Dialog title="Settings" className="settings" onClose={closePanel}>
      <Tabs.Root defaultValue={section} orientation="vertical" className="sections">
        <Tabs.List aria-label="Sections">
          {Object.entries(SECTIONS).map(([name, { Icon }]) => (
            <Tabs.Trigger key={name} value={name} title={name}>
              <Icon /> <span>{name}</span>
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <SettingsProvider>
          {Object.entries(SECTIONS).map(([name, { content }]) => (
            <Tabs.Content key={name} value={name} tabIndex={-1}>
              {content}
            </Tabs.Content>
          ))}
        </SettingsProvider>
      </Tabs.Root>
    </Dialog>
  );
}
