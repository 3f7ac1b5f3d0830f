import { openUrl } from "@tauri-apps/plugin-opener";
import type { MouseEvent, ReactNode } from "react";
import { showAlert } from "../state/alert";

interface Props {
  to: string;
  /** The link's words, if they may already be its address. */
  label?: string;
  children: ReactNode;
}

/** Says where it really leads, and opens there in the browser. Other schemes than web and mail are only text. */
export function Link({ to, label, children }: Props) {
  const url = parse(to);
  if (!url) return children;
  const open = (event: MouseEvent) => {
    event.preventDefault();
    openUrl(url.href).catch(showAlert);
  };
  const place = url.host || url.pathname;
  const isSpelledOut = !url.username && [url.href, place].some((form) => form === label || form === `${label}/`);
  return (
    <a href={url.href} title={url.href} onClick={open} draggable={false}>
      <bdi>{children}</bdi>
      {!isSpelledOut && <bdi className="destination">{place}</bdi>}
    </a>
  );
}

function parse(address: string): URL | null {
  try {
    const url = new URL(address);
    return ["https:", "http:", "mailto:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}
