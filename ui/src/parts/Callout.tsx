import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Health, Problem } from "../core/bindings";

export const TONE_ICONS = { ok: CircleCheck, warning: TriangleAlert, failed: CircleAlert, info: Info };

interface Props {
  tone: Health | "info";
  actions?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone, actions, children }: Props) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`callout ${tone}`} role={tone === "failed" ? "alert" : "status"}>
      <div className="callout-text">
        <Icon />
        {children}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Failure({ problem }: { problem: Problem | null | undefined }) {
  return problem && <Callout tone="failed">{problem.message}</Callout>;
}
