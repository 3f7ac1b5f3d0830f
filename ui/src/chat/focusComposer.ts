/** After the next drawing, by when whatever covered it is gone. */
export function focusComposer(): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".composer textarea")?.focus());
}
