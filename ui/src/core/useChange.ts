import { refresh } from "./reports";
import { type Task, useTask } from "./useTask";

/** A task after which everything on screen is read again. */
export function useChange(): Task {
  const task = useTask();
  return { ...task, run: (work) => task.run(() => work().then(refresh)) };
}
