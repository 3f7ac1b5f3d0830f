import { useEffect, useState } from "react";

const ARMING_MS = 700;

/**
 * Whether `subject` has been on screen long enough to be approved on purpose. The wait starts again when it
 * changes, when the window comes to the front, and with every key or click made during it: those were meant
 * for something else.
 */
export function useArmed(subject: string): boolean {
  const [armedFor, setArmedFor] = useState<string | null>(null);
  useEffect(() => {
    let timer: number | undefined;
    const wait = () => {
      clearTimeout(timer);
      setArmedFor(null);
      timer = setTimeout(() => {
        timer = undefined;
        setArmedFor(subject);
      }, ARMING_MS);
    };
    const prolong = () => timer !== undefined && wait();
    const listening = new AbortController();
    window.addEventListener("focus", wait, { signal: listening.signal });
    for (const type of ["keydown", "pointerdown"])
      window.addEventListener(type, prolong, { capture: true, signal: listening.signal });
    wait();
    return () => {
      clearTimeout(timer);
      listening.abort();
    };
  }, [subject]);
  return armedFor === subject;
}
