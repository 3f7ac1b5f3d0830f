import { AlarmClock, Bot, Power, X } from "lucide-react";
import { useState } from "react";
import { type Alert, commands, type ReminderView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button, IconButton } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { attempt } from "../state/alert";
import { openConversation } from "../state/conversation";
import { dismissRun, useJobRuns } from "../state/jobs";

const OFFERED = "offeredLaunchAtLogin";

export function Banners() {
  const reminders = useLiveReport(commands.reminders).value ?? [];
  const { runs } = useJobRuns();
  return (
    <div className="banners">
      {reminders.map((reminder) => reminder.state === "ringing" && <Ringing key={reminder.id} reminder={reminder} />)}
      {runs.map((run) => (
        <JobRun key={run.reminder} run={run} />
      ))}
      {reminders.length > 0 && <LaunchOffer />}
    </div>
  );
}

function Ringing({ reminder: { id, text, late } }: { reminder: ReminderView }) {
  const snooze = (minutes: number) => () => attempt(() => commands.snoozeReminder(id, minutes));
  const actions = (
    <>
      <Button onClick={snooze(10)}>Snooze 10 min</Button>
      <Button onClick={snooze(60)}>Snooze 1 hour</Button>
      <Button look="primary" onClick={() => attempt(() => commands.finishReminder(id))}>
        Done
      </Button>
    </>
  );
  return (
    <Callout tone="warning" icon={AlarmClock} actions={actions}>
      <strong>{late ? "Reminder (late):" : "Reminder:"}</strong> <bdi>{text}</bdi>
    </Callout>
  );
}

function JobRun({ run }: { run: Alert }) {
  const open = () => {
    dismissRun(run);
    openConversation(run.conversation);
  };
  const actions = (
    <>
      <Button onClick={open}>Open</Button>
      <IconButton icon={X} label="Dismiss" className="small" onClick={() => dismissRun(run)} />
    </>
  );
  return (
    <Callout tone={run.status === "ok" ? "ok" : "warning"} icon={Bot} actions={actions}>
      <strong>{run.title}:</strong> <bdi>{run.body}</bdi>
    </Callout>
  );
}

function LaunchOffer() {
  const launches = useLiveReport(commands.launchesAtLogin).value;
  const [isAnswered, setAnswered] = useState(() => localStorage.getItem(OFFERED) !== null);
  if (isAnswered || launches !== false) return null;
  const close = () => {
    setAnswered(true);
    localStorage.setItem(OFFERED, "");
  };
  const actions = (
    <>
      <Button onClick={close}>No thanks</Button>
      <Button onClick={() => attempt(() => commands.setLaunchAtLogin(true).then(close))}>Open at login</Button>
    </>
  );
  return (
    <Callout tone="info" icon={Power} actions={actions}>
      Reminders fire only while Reins is open. Open it when you log in?
    </Callout>
  );
}
