import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { showAlert } from "../state/alert";

/** A component whose code is loaded when it is first shown. `Suspense` would hold it back for 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  meanwhile?: (props: Props) => ReactNode,
): ComponentType<Props> {
  let Loaded: ComponentType<Props> | undefined;
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each component, at module level
  return function OnDemand(props: Props) {
    const [Shown, setShown] = useState(() => Loaded);
    useEffect(() => {
      if (Shown) return;
      load().then((component) => {
        Loaded = component;
        setShown(() => component);
      }, showAlert);
    }, [Shown]);
    return Shown ? <Shown {...props} /> : meanwhile?.(props);
  };
}
