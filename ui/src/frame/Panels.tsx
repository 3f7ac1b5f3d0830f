import type { ReactElement } from "react";
import { LastTurn } from "../chat/Why";
import type { Status } from "../core/bindings";
import { onDemand } from "../parts/onDemand";
import { usePanel } from "../state/panel";
import { Confirm } from "./Confirm";
import { Rename } from "./Rename";
import { Undone } from "./Undone";

const Settings = onDemand(async () => (await import("../settings/Settings")).Settings);
const ModelPicker = onDemand(async () => (await import("./ModelPicker")).ModelPicker);
const Usage = onDemand(async () => (await import("../usage/Usage")).Usage);
const Search = onDemand(async () => (await import("../search/Search")).Search);
const Memory = onDemand(async () => (await import("../memory/Memory")).Memory);
const Transfer = onDemand(async () => (await import("../transfer/Transfer")).Transfer);
const Palette = onDemand(async () => (await import("../commands/Palette")).Palette);
const Activity = onDemand(async () => (await import("../activity/Activity")).Activity);

export function Panels({ status }: { status: Status }): ReactElement | null {
  const { panel } = usePanel();
  if (!panel) return null;
  switch (panel.name) {
    case "settings":
      return <Settings key={panel.section} {...panel} />;
    case "models":
      return <ModelPicker status={status} />;
    case "usage":
      return <Usage />;
    case "search":
      return <Search first={panel.query} />;
    case "memory":
      return <Memory key={panel.section} section={panel.section} />;
    case "palette":
      return <Palette />;
    case "activity":
      return <Activity />;
    case "rename":
      return <Rename {...panel} />;
    case "transfer":
      return <Transfer />;
    case "why":
      return <LastTurn conversation={panel.conversation} />;
    case "undone":
      return <Undone exchange={panel.exchange} />;
    case "confirm":
      return <Confirm {...panel} />;
  }
}
