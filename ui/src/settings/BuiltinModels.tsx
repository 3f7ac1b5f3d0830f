import { commands } from "../core/bindings";
import { useLiveReport } from "../core/reports";

/** `chosen` is empty for the recommended model. */
export function BuiltinModels({ chosen, onChoose }: { chosen: string; onChoose: (model: string) => void }) {
  const { value: offers } = useLiveReport(commands.builtinModels);
  return (
    <div className="options" role="radiogroup" aria-label="Built-in model">
      {offers?.map(({ model, label, licence, downloadMb, memoryGb, downloaded, recommended }) => (
        <label key={model}>
          <input
            type="radio"
            name="builtin"
            checked={chosen ? chosen === model : recommended}
            onChange={() => onChoose(model)}
          />
          <span className="grow">
            {label}
            <span className="hint">
              {[`${(downloadMb / 1000).toFixed(1)} GB`, `for ${memoryGb} GB of memory`, licence]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </span>
          {downloaded ? (
            <span className="tag ok">Downloaded</span>
          ) : (
            recommended && <span className="tag ok">Recommended</span>
          )}
        </label>
      ))}
    </div>
  );
}
