// Reading the core from a component. Nothing is cached: a report is read when shown, and again after a change.

import { useEffect, useState } from "react";
import { create } from "zustand";
import type { Problem } from "./bindings";
import { asProblem } from "./problem";

export interface Report<T> {
  /** The latest answer, which stays while the next is on its way. */
  value?: T;
  problem?: Problem;
}

export const useRevision = create<number>(() => 0);

/** Has everything on screen that can change read again. */
export function refresh(): void {
  useRevision.setState((revision) => revision + 1);
}

/** Reads once, and again when `read` or `revision` changes. `read` must keep its identity between renders. */
export function useReport<T>(read: () => Promise<T>, revision = 0): Report<T> {
  const [report, setReport] = useState<Report<T>>({});
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new revision is the signal to read again
  useEffect(() => {
    let isWanted = true;
    read().then(
      (value) => isWanted && setReport({ value }),
      (thrown) => isWanted && setReport(({ value }) => ({ value, problem: asProblem(thrown) })),
    );
    return () => {
      isWanted = false;
    };
  }, [read, revision]);
  return report;
}

export function useLiveReport<T>(read: () => Promise<T>): Report<T> {
  return useReport(read, useRevision());
}
