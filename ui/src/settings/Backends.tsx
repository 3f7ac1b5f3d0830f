import { useState } from "react";
import { Fold } from "../parts/Fold";
import { BackendForm } from "./BackendForm";
import { Fields } from "./Fields";
import { useSettings } from "./SettingsProvider";

export function Backends() {
  const { settings, backends } = useSettings();
  // Fixed when the section opens, so that nothing folds or moves while it is being edited.
  const [first] = useState(backends.find(({ active }) => active)?.backend);
  const ordered = backends.toSorted((a, b) => Number(b.backend === first) - Number(a.backend === first));
  return (
    <>
      <Fields settings={settings.filter(({ key }) => key === "llmBackend")} />
      <div className="backends">
        {ordered.map((backend) => (
          <Fold
            key={backend.backend}
            startsOpen={backend.backend === first}
            label={
              <>
                <span className="grow">{backend.label}</span>
                {backend.active ? (
                  <span className="tag ok">Default</span>
                ) : (
                  backend.configured && <span className="tag">Set up</span>
                )}
              </>
            }
          >
            <BackendForm backend={backend} />
          </Fold>
        ))}
      </div>
    </>
  );
}
