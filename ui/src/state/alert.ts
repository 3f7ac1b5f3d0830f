import { create } from "zustand";
import { asProblem } from "../core/problem";
import { refresh } from "../core/reports";

/** The last failure that had no better place to be shown. It stays until it is dismissed or outdated. */
export const useAlert = create<string | null>(() => null);

export function showAlert(thrown: unknown): void {
  useAlert.setState(asProblem(thrown).message);
}

export function dismissAlert(): void {
  useAlert.setState(null);
}

/** Does something for the user, then shows what came of it. */
export function attempt(work: () => Promise<unknown>): Promise<void> {
  dismissAlert();
  return work().catch(showAlert).then(refresh);
}
