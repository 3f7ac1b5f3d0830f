import * as Tabs from "@radix-ui/react-tabs";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import "../settings/settings.css";

interface Props {
  sections: Record<string, { Icon: LucideIcon; content: ReactNode; count?: number }>;
  first: string;
}

const idOf = (name: string) => name.replaceAll(" ", "-");

/** The tabs down the side of a large dialog. */
export function Sections({ sections, first }: Props) {
  return (
    <Tabs.Root defaultValue={idOf(first)} orientation="vertical" className="sections">
      <Tabs.List aria-label="Sections">
        {Object.entries(sections).map(([name, { Icon, count }]) => (
          <Tabs.Trigger key={name} value={idOf(name)} title={name}>
            <Icon /> <span className="grow">{name}</span>
            {Boolean(count) && <span className="tag">{count}</span>}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {Object.entries(sections).map(([name, { content }]) => (
        <Tabs.Content key={name} value={idOf(name)} tabIndex={-1}>
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
