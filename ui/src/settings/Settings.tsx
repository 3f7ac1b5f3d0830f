import { useEffect, useState } from "react";
import { Dialog } from "../parts/Dialog";
import { matcher } from "../parts/matcher";
import { Sections } from "../parts/Sections";
import { closePanel } from "../state/panel";
import { Fields } from "./Fields";
import { Proposal } from "./Proposal";
import { SettingsProvider, useSettings } from "./SettingsProvider";
import { SECTIONS, type SectionName } from "./sections";

interface Props {
  section?: SectionName;
  setting?: string;
  query?: string;
}

export function Settings({ section = "Models", setting, query: first = "" }: Props) {
  const [query, setQuery] = useState(first);
  const search = (
    <input
      data-autofocus
      aria-label="Search settings"
      placeholder="Search settings"
      value={query}
      onChange={(event) => setQuery(event.target.value)}
    />
  );
  return (
    <Dialog title="Settings" className="settings" beside={search} onClose={closePanel}>
      <SettingsProvider>
        {query.trim() ? <Found query={query} /> : <Sections sections={SECTIONS} first={section} />}
        {setting && <FocusOn setting={setting} />}
      </SettingsProvider>
      <Proposal />
    </Dialog>
  );
}

function Found({ query }: { query: string }) {
  const { settings, backends } = useSettings();
  const matches = matcher(query);
  // A back end's own fields are listed under it, by their full keys.
  const shared = settings.filter(({ key, group }) => group !== "model" || key === "llmBackend");
  const groups = [
    ...Object.entries(SECTIONS).map(([label, section]) => ({
      label,
      settings: shared.filter(({ group }) => "group" in section && group === section.group),
    })),
    ...backends,
  ].flatMap(({ label: heading, settings }) => {
    const found = settings.filter(({ key, label, help, pinnedBy }) =>
      matches(heading, key, label, help, pinnedBy ? `pinned ${pinnedBy}` : ""),
    );
    return found.length ? [{ heading, found }] : [];
  });
  return (
    <div className="found-settings">
      {groups.map(({ heading, found }) => (
        <section key={heading}>
          <h3>{heading}</h3>
          <Fields settings={found} />
        </section>
      ))}
      {groups.length === 0 && (
        <p className="empty" role="status">
          No setting matches “{query}”. Try a word such as key, limit or pinned.
        </p>
      )}
    </div>
  );
}

function FocusOn({ setting }: { setting: string }) {
  useEffect(() => document.getElementById(setting)?.focus(), [setting]);
  return null;
}
