import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  label: ReactNode;
  /** Controls on the same line as the label. */
  beside?: ReactNode;
  className?: string;
  startsOpen?: boolean;
  children: ReactNode;
}

/** A line that opens. What is inside costs nothing until then. */
export function Fold({ label, beside, className = "", startsOpen = false, children }: Props) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div className={`fold ${className}`}>
      <div className="fold-line">
        <button type="button" className="fold-label" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {label}
          <ChevronRight className="chevron" />
        </button>
        {beside}
      </div>
      {isOpen && <div className="fold-body">{children}</div>}
    </div>
  );
}
