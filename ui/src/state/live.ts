// What a running turn has produced that is not in the log yet.

import type { TurnEvent } from "../core/bindings";
import { EMPTY_STREAM, extend, type Stream } from "../markdown/stream";

const OUTPUT_CHARS = 8000;

export interface Live {
  text: Stream;
  thinking: string;
  /** The end of a running command's output. */
  output: string;
  activity: string | null;
}

export const QUIET: Live = { text: EMPTY_STREAM, thinking: "", output: "", activity: null };

export function advance(live: Live, event: TurnEvent): Live {
  switch (event.type) {
    case "queued":
    case "plan":
      return live;
    case "entry":
      return QUIET;
    case "text":
      return { ...live, activity: null, text: extend(live.text, event.text) };
    case "thinking":
      return { ...live, activity: null, thinking: live.thinking + event.text };
    case "retrying":
      return { ...QUIET, activity: `${event.reason} Trying again in ${event.seconds} s.` };
    case "working":
      return { ...live, activity: event.title };
    case "output":
      return { ...live, output: (live.output + event.text).slice(-OUTPUT_CHARS) };
  }
}
