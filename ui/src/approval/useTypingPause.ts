import { useEffect, useState } from "react";

const PAUSE_MS = 1000;

let lastTyped = -PAUSE_MS;
document.addEventListener("input", () => {
  lastTyped = performance.now();
});
// Enter ends what was being typed.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter") lastTyped = -PAUSE_MS;
});

/** Turns true at the first pause in the user's typing, and stays true. */
export function useTypingPause(): boolean {
  const [hasPaused, setPaused] = useState(false);
  useEffect(() => {
    let timer: number | undefined;
    const check = () => {
      const left = lastTyped + PAUSE_MS - performance.now();
      if (left > 0) timer = setTimeout(check, left);
      else setPaused(true);
    };
    check();
    return () => clearTimeout(timer);
  }, []);
  return hasPaused;
}
