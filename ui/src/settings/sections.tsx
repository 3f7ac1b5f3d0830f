import {
  Activity,
  Brain,
  Cpu,
  Globe,
  Mail,
  Route,
  ShieldCheck,
  SlidersHorizontal,
  SquareTerminal,
  Wallet,
} from "lucide-react";
import { Backends } from "./Backends";
import { Catalog } from "./Catalog";
import { Diagnostics } from "./Diagnostics";
import { Group } from "./Fields";
import { Grants } from "./Grants";
import { KeychainNotice } from "./KeychainNotice";

export const SECTIONS = {
  Models: {
    Icon: Cpu,
    content: (
      <>
        <Backends />
        <Catalog />
      </>
    ),
  },
  General: {
    Icon: SlidersHorizontal,
    content: (
      <>
        <Group group="general" />
        <KeychainNotice />
      </>
    ),
  },
  Budget: { Icon: Wallet, content: <Group group="budget" /> },
  Auto: { Icon: Route, content: <Group group="routing" /> },
  Memory: { Icon: Brain, content: <Group group="memory" /> },
  Web: { Icon: Globe, content: <Group group="web" /> },
  Shell: { Icon: SquareTerminal, content: <Group group="shell" /> },
  Mail: { Icon: Mail, content: <Group group="mail" /> },
  Safety: {
    Icon: ShieldCheck,
    content: (
      <>
        <Group group="safety" />
        <Grants />
      </>
    ),
  },
  Diagnostics: { Icon: Activity, content: <Diagnostics /> },
};

export type SectionName = keyof typeof SECTIONS;
