import type { KeyboardEvent } from "react";

const IS_MAC = navigator.platform.startsWith("Mac");

export function shortcutLabel(key: string): string {
  return `${IS_MAC ? "⌘" : "Ctrl+"}${key.toUpperCase()}`;
}

export function isShortcut(event: globalThis.KeyboardEvent, key: string): boolean {
  return (
    (IS_MAC ? event.metaKey : event.ctrlKey) && !event.altKey && !event.shiftKey && event.key.toLowerCase() === key
  );
}

/** WebKit ends a composition before its key arrives, and then only the key code tells. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}
