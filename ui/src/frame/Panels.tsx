import type { ReactElement } from "react";
import type { Status } from "../core/bindings";
import { onDemand } from "../parts/onDemand";
import { usePanel } from "../state/panel";
import { Confirm } from "./Confirm";
import { Undone } from "./Undone";

const Settings = onDemand(async () => (await import("../settings/Settings")).Settings);
const ModelPicker = onDemand(async () => (await import("./ModelPicker")).ModelPicker);

export function Panels({ status }: { status: Status }): ReactElement | null {
  const { panel } = usePanel();
  if (!panel) return null;
  switch (panel.name) {
    case "settings":
      return <Settings section={panel.section} />;
    case "models":
      return <ModelPicker status={status} />;
    case "undone":
      return <Undone exchange={panel.exchange} />;
    case "confirm":
      return <Confirm {...panel} />;
  }
}
