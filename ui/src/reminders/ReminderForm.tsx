import { useState } from "react";
import type { ReminderView, Repeat } from "../core/bindings";
import { Button } from "../parts/Button";

const REPEATS: Record<Repeat, string> = {
  never: "Once",
  hourly: "Every hour",
  daily: "Every day",
  weekdays: "On weekdays",
  weekly: "Every week",
  monthly: "Every month",
  yearly: "Every year",
};

type Draft = Pick<ReminderView, "text" | "at" | "repeat" | "budgetUsd">;

/** The next full hour that is ten minutes away, in the form that a `datetime-local` field takes. */
function nextHour(): string {
  const localNow = Date.now() - new Date().getTimezoneOffset() * 60_000;
  return `${new Date(localNow + 70 * 60_000).toISOString().slice(0, 13)}:00`;
}

interface Props {
  reminder?: ReminderView;
  onSave: (draft: Draft) => void;
  onCancel: () => void;
}

export function ReminderForm({ reminder, onSave, onCancel }: Props) {
  const save = (form: FormData) =>
    onSave({
      text: String(form.get("text")),
      at: String(form.get("at")),
      repeat: form.get("repeat") as Repeat,
      budgetUsd: reminder?.isJob ? Number(form.get("budget")) : null,
    });
  const [at] = useState(reminder?.at ?? nextHour);
  return (
    <form
      className="row wrap grow"
      onSubmit={(event) => {
        event.preventDefault();
        save(new FormData(event.currentTarget));
      }}
    >
      <textarea
        // biome-ignore lint/a11y/noAutofocus: it replaces the button that was just pressed
        autoFocus
        required
        name="text"
        dir="auto"
        rows={2}
        className="wide"
        aria-label={reminder?.isJob ? "Prompt" : "Remind me to"}
        placeholder="Remind me to…"
        defaultValue={reminder?.text}
      />
      <input required name="at" type="datetime-local" aria-label="When" defaultValue={at} />
      <select name="repeat" aria-label="Repeat" defaultValue={reminder?.repeat}>
        {Object.entries(REPEATS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      {reminder?.isJob && (
        <label className="row hint budget">
          Dollars a month
          <input required name="budget" type="number" min={0} step="any" defaultValue={reminder.budgetUsd ?? 0} />
        </label>
      )}
      <div className="row end wide">
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" look="primary">
          Save
        </Button>
      </div>
    </form>
  );
}
