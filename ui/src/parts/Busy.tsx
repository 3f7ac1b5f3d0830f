import type { ReactNode } from "react";

export function Busy({ children }: { children: ReactNode }) {
  return (
    <div className="busy" role="status">
      <span className="pulse" />
      <span dir="auto">{children}</span>
    </div>
  );
}
