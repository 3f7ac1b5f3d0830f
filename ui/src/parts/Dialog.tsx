import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { IconButton } from "./Button";
import "./dialog.css";

interface Props {
  title: string;
  className?: string;
  closeLabel?: string;
  onClose: () => void;
  /** Controls on the same line as the title. */
  beside?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

/**
 * The platform's modal dialog, open for as long as it is rendered. Focus starts on the element marked
 * `data-autofocus`, or else on the dialog itself, and never on a button.
 */
export function Dialog({ title, className, closeLabel = "Close", onClose, beside, footer, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    (dialog?.querySelector<HTMLElement>("[data-autofocus]") ?? dialog)?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} tabIndex={-1} className={className} aria-labelledby={titleId} onCancel={onClose}>
      <header>
        <h2 id={titleId}>{title}</h2>
        {beside}
        <IconButton icon={X} label={closeLabel} onClick={onClose} />
      </header>
      {children}
      {footer && <footer>{footer}</footer>}
    </dialog>
  );
}
