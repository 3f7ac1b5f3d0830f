import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Health, Problem } from "../core/bindings";

export const TONE_ICONS = { ok: CircleCheck, warning: TriangleAlert, failed: CircleAlert, info: Info };

interface Props {
  tone: Health | "info";
  icon?: LucideIcon;
  actions?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone, icon, actions, children }: Props) {
  const Icon = icon ?? TONE_ICONS[tone];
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
