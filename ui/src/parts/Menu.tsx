import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useRef } from "react";

const MARGIN_PX = 8;

export interface Point {
  x: number;
  y: number;
}

interface Props {
  label: string;
  at: Point;
  items: { label: string; icon: LucideIcon; run: () => unknown }[];
  onClose: () => void;
}

/** A pop-up menu, open for as long as it is rendered. It gives the focus back to where it was. */
export function Menu({ label, at, items, onClose }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const menu = ref.current;
    if (!menu) return;
    menu.showModal();
    menu.style.left = `${Math.min(at.x, innerWidth - menu.offsetWidth - MARGIN_PX)}px`;
    menu.style.top = `${Math.min(at.y, innerHeight - menu.offsetHeight - MARGIN_PX)}px`;
    return () => menu.close();
  }, [at]);
  const move = (event: KeyboardEvent) => {
    const rows = [...event.currentTarget.querySelectorAll("button")];
    const now = rows.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: (now + 1) % rows.length, ArrowUp: now - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) rows.at(next)?.focus();
  };
  return (
    <dialog ref={ref} className="popup" aria-label={label} onCancel={onClose} onClick={onClose} onKeyDown={move}>
      <div role="menu" aria-label={label}>
        {items.map(({ label, icon: Icon, run }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            onClick={run}
            onPointerMove={(event) => event.currentTarget.focus()}
          >
            <Icon /> {label}
          </button>
        ))}
      </div>
    </dialog>
  );
}
