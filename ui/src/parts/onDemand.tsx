import type { ComponentType } from "react";
import { useReport } from "../core/reports";

/** A component whose code is loaded when it is first shown. `Suspense` would hold it back for 300 ms. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each component, at module level
  return function OnDemand(props: Props) {
    const { value: Loaded } = useReport(load);
    return Loaded && <Loaded {...props} />;
  };
}
