import {
  Brain,
  Cpu,
  Globe,
  type LucideIcon,
  Mail,
  Plug,
  Route,
  ShieldCheck,
  SlidersHorizontal,
  Sparkles,
  SquareTerminal,
  Stethoscope,
  Wallet,
} from "lucide-react";
import type { ReactNode } from "react";
import type { SettingGroup } from "../core/bindings";
import { Backends } from "./Backends";
import { Catalog } from "./Catalog";
import { Diagnostics } from "./Diagnostics";
import { Group } from "./Fields";
import { Grants } from "./Grants";
import { KeychainNotice } from "./KeychainNotice";
import { Servers } from "./Servers";
import { Skills } from "./Skills";

/** A section shows its group's fields, and then whatever else it has. */
function section(Icon: LucideIcon, group: SettingGroup, more?: ReactNode) {
  const content = (
    <>
      {group === "model" ? <Backends /> : <Group group={group} />}
      {more}
    </>
  );
  return { Icon, group, content };
}

export const SECTIONS = {
  Models: section(Cpu, "model", <Catalog />),
  General: section(SlidersHorizontal, "general", <KeychainNotice />),
  Budget: section(Wallet, "budget"),
  Auto: section(Route, "routing"),
  Memory: section(Brain, "memory"),
  Web: section(Globe, "web"),
  Shell: section(SquareTerminal, "shell"),
  Mail: section(Mail, "mail"),
  "MCP servers": { Icon: Plug, content: <Servers /> },
  Skills: { Icon: Sparkles, content: <Skills /> },
  Safety: {
    ...section(ShieldCheck, "safety"),
    content: (
      <>
        <Grants />
        <Group group="safety" />
      </>
    ),
  },
  Diagnostics: { Icon: Stethoscope, content: <Diagnostics /> },
};

export type SectionName = keyof typeof SECTIONS;
