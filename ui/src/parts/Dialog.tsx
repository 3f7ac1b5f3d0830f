import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { IconButton } from "./Button";
import "./dialog.css";

interface Props {
  title: string;
  className?: string;
  closeLabel?: string;
  onClose: () => void;
  footer?: ReactNode;
  children: ReactNode;
}

/**
 * The platform's modal dialog, open for as long as it is rendered. Focus starts on the element marked
 * `data-autofocus`, or else on the dialog itself, and never on a button.
 */
export function Dialog({ title, className, closeLabel = "Close", onClose, footer, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    (dialog?.querySelector<HTMLElement>("[data-autofocus]") ?? dialog)?.focus();
    return () => dialog?.close();
  }, []);
  // Leaving a field saves it, and removing the field would not count as leaving.
  const leave = () => {
    ref.current?.focus();
    onClose();
  };
  return (
    <dialog ref={ref} tabIndex={-1} className={className} aria-labelledby={titleId} onCancel={leave}>
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label={closeLabel} onClick={leave} />
      </header>
      {children}
      {footer && <footer>{footer}</footer>}
    </dialog>
  );
}
