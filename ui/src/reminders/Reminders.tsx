import { AlarmClock, Bot, Pause, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { commands, type ReminderEdit, type ReminderView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { useChange } from "../core/useChange";
import { Removal } from "../memory/Removal";
import { Button, IconButton } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { SwitchField } from "../parts/Switch";
import { openConversation } from "../state/conversation";
import { giveBack } from "../state/drafts";
import { closePanel } from "../state/panel";
import { ReminderForm } from "./ReminderForm";

const UNCHANGED: ReminderEdit = { text: null, at: null, repeat: null, paused: null, budgetUsd: null };

/** A job is approved in a conversation, like anything else that spends money. */
function askForJob(): void {
  closePanel();
  openConversation(null);
  giveBack(null, "Schedule a job: every morning at 8, ");
}

export function Reminders({ reminders }: { reminders: ReminderView[] }) {
  const [isAdding, setAdding] = useState(false);
  const { problem, run } = useChange();
  const done = () => setAdding(false);
  return (
    <>
      <div className="row wrap lead">
        <p className="hint aside">Or just ask: “Remind me Friday at 5”.</p>
        <Button onClick={askForJob}>
          <Plus /> New job
        </Button>
        <Button disabled={isAdding} onClick={() => setAdding(true)}>
          <Plus /> New reminder
        </Button>
      </div>
      <ul className="list">
        {isAdding && (
          <li className="kept">
            <ReminderForm
              onSave={({ text, at, repeat }) => run(() => commands.addReminder(text, at, repeat).then(done))}
              onCancel={done}
            />
            <Failure problem={problem} />
          </li>
        )}
        {reminders.map((reminder) => (
          <ReminderRow key={reminder.id} reminder={reminder} />
        ))}
      </ul>
      <LaunchAtLogin />
    </>
  );
}

function ReminderRow({ reminder }: { reminder: ReminderView }) {
  const { id, text, isJob, state, when, budgetUsd, lastRun } = reminder;
  const [mode, setMode] = useState<"read" | "edit" | "cancel">("read");
  const { problem, run } = useChange();
  const read = () => setMode("read");
  const edit = (change: Partial<ReminderEdit>) =>
    run(() => commands.editReminder(id, { ...UNCHANGED, ...change }).then(read));
  const openLastRun = () => {
    closePanel();
    openConversation(lastRun);
  };
  const isPaused = state === "paused";
  return (
    <li className="kept">
      {mode === "edit" ? (
        <ReminderForm
          reminder={reminder}
          onSave={(draft) => edit({ ...draft, at: draft.at === reminder.at ? null : draft.at })}
          onCancel={read}
        />
      ) : (
        <>
          {isJob ? <Bot aria-label="Job" /> : <AlarmClock aria-label="Reminder" />}
          <div className="grow">
            <p dir="auto">
              {text} {isPaused && <span className="tag">Paused</span>}
              {state === "ringing" && <span className="tag warning">Due</span>}
            </p>
            <p className="hint">
              {when}
              {isJob && ` · at most $${budgetUsd} a month`}
            </p>
            {lastRun && (
              <button type="button" className="hint origin" onClick={openLastRun}>
                Open its last run
              </button>
            )}
          </div>
          <div className="row tools">
            <IconButton icon={Pencil} label="Edit" className="small" onClick={() => setMode("edit")} />
            <IconButton
              icon={isPaused ? Play : Pause}
              label={isPaused ? "Resume" : "Pause"}
              className="small"
              onClick={() => edit({ paused: !isPaused })}
            />
            <IconButton icon={Trash2} label="Cancel it" className="small" onClick={() => setMode("cancel")} />
          </div>
        </>
      )}
      {mode === "cancel" && (
        <Removal
          question="It will never fire again."
          verb="Cancel for good"
          onKeep={read}
          onRemove={() => run(() => commands.cancelReminder(id))}
        />
      )}
      <Failure problem={problem} />
    </li>
  );
}

function LaunchAtLogin() {
  const launches = useLiveReport(commands.launchesAtLogin);
  const { problem, run } = useChange();
  return (
    <>
      <SwitchField
        id="launch"
        label="Open Reins at login"
        help="Reminders and jobs fire only while Reins is open. A missed one fires at the next start."
        isOn={launches.value ?? false}
        onSwitch={(on) => run(() => commands.setLaunchAtLogin(on))}
      />
      <Failure problem={problem ?? launches.problem} />
    </>
  );
}
