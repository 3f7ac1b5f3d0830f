import { Channel } from "@tauri-apps/api/core";
import { create } from "zustand";
import { commands, type ImportProgress, type ImportReport, type Problem } from "../core/bindings";
import { asProblem } from "../core/problem";
import { refresh } from "../core/reports";

type Importing =
  | { phase: "none" }
  | { phase: "running"; progress: ImportProgress }
  | { phase: "done"; path: string; report: ImportReport }
  | { phase: "failed"; problem: Problem };

/** The latest import. It goes on while its dialog is closed. */
export const useImport = create<Importing>(() => ({ phase: "none" }));

function enter(state: Importing): void {
  useImport.setState(state, true);
}

export function dismissImport(): void {
  if (useImport.getState().phase !== "running") enter({ phase: "none" });
}

export async function importPicked(picked: Promise<string | null>): Promise<void> {
  try {
    const path = await picked;
    if (!path) return;
    const updates = new Channel<ImportProgress>(
      (progress) => useImport.getState().phase === "running" && enter({ phase: "running", progress }),
    );
    enter({ phase: "running", progress: { percent: 0, label: "Starting" } });
    enter({ phase: "done", path, report: await commands.importFile(path, updates) });
  } catch (thrown) {
    enter({ phase: "failed", problem: asProblem(thrown) });
  }
  refresh();
}
