import { AlarmClock, Brain, GraduationCap, Inbox, SlidersHorizontal } from "lucide-react";
import { commands, type MemoryView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Pending } from "../parts/Pending";
import { Sections } from "../parts/Sections";
import { Reminders } from "../reminders/Reminders";
import { Group } from "../settings/Fields";
import { SettingsProvider } from "../settings/SettingsProvider";
import { closePanel, openPanel } from "../state/panel";
import { Facts, Review } from "./Facts";
import { Learned } from "./Learned";
import "./memory.css";

export function Memory({ section = "Facts" }: { section?: string }) {
  const report = useLiveReport(commands.memory);
  const memory = report.value;
  return (
    <Dialog title="Memory" className="settings memory" onClose={closePanel}>
      <Pending report={report} />
      {memory && <Sections sections={sectionsOf(memory)} first={section} />}
    </Dialog>
  );
}

function sectionsOf({ enabled, facts, review, reminders, learned, lessons }: MemoryView) {
  return {
    Facts: { Icon: Brain, content: <Facts facts={facts} isEnabled={enabled} /> },
    "To review": { Icon: Inbox, count: review.length, content: <Review facts={review} /> },
    Reminders: { Icon: AlarmClock, count: reminders.length, content: <Reminders reminders={reminders} /> },
    Learned: { Icon: GraduationCap, content: <Learned lessons={lessons} ofModels={learned} /> },
    Options: { Icon: SlidersHorizontal, content: <Options /> },
  };
}

function Options() {
  return (
    <SettingsProvider>
      <Group group="memory" />
      <div className="field">
        <div className="field-name">
          Take it with you
          <p className="hint">Export your facts, reminders and jobs, or import them. Imported jobs are paused.</p>
        </div>
        <Button onClick={() => openPanel({ name: "transfer" })}>Export or import…</Button>
      </div>
    </SettingsProvider>
  );
}
