import type { Problem } from "./bindings";

/** Commands reject with a `Problem`; Tauri's plugins reject with text. */
export function asProblem(thrown: unknown): Problem {
  const isProblem = typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown;
  return isProblem ? (thrown as Problem) : { code: "internal", message: String(thrown) };
}
