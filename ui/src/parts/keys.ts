import type { KeyboardEvent } from "react";

const IS_MAC = navigator.platform.startsWith("Mac");

export function shortcutLabel(key: string): string {
  return IS_MAC ? key.replace(/^(Shift\+)?/, (shift) => (shift ? "⇧⌘" : "⌘")) : `Ctrl+${key}`;
}

export function isShortcut(event: globalThis.KeyboardEvent, key: string): boolean {
  // In a layout without Latin letters, a shortcut goes by the key's place.
  const letter = /^[ -~]$/.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
  return (
    (IS_MAC ? event.metaKey : event.ctrlKey) && !event.altKey && `${event.shiftKey ? "Shift+" : ""}${letter}` === key
  );
}

/** WebKit ends a composition before its key arrives, and then only the key code tells. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}
