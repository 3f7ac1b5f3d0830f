import { create } from "zustand";
import type { Alert } from "../core/bindings";
import { refresh } from "../core/reports";

/** Each job's latest run, until it is opened or dismissed. A ringing reminder is the core's to remember. */
export const useJobRuns = create<{ runs: Alert[] }>(() => ({ runs: [] }));

export function dismissRun({ reminder }: Alert): void {
  useJobRuns.setState(({ runs }) => ({ runs: runs.filter((run) => run.reminder !== reminder) }));
}

export function hear(alert: Alert): void {
  dismissRun(alert);
  if (alert.conversation) useJobRuns.setState(({ runs }) => ({ runs: [...runs, alert] }));
  refresh();
}
