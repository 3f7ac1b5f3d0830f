import { Trash2 } from "lucide-react";
import { commands, type LessonView } from "../core/bindings";
import { useChange } from "../core/useChange";
import { IconButton } from "../parts/Button";
import { Failure } from "../parts/Callout";

const KINDS = { plan: "Plan", strategy: "Strategy", recovery: "Recovery" };

export function Learned({ lessons, ofModels }: { lessons: LessonView[]; ofModels: string[] }) {
  const { problem, run } = useChange();
  return (
    <>
      <h3>Lessons</h3>
      <p className="hint about">
        {lessons.length ? "" : "Nothing yet. "}Plans, strategies and recoveries that worked are offered on like tasks.
        None can widen a permission.
      </p>
      <Failure problem={problem} />
      <ul className="list lessons">
        {lessons.map(({ id, kind, text, worked, failed, weight }) => (
          <li key={id}>
            <div className="grow">
              <bdi>{text}</bdi>
              <p className="hint">
                {KINDS[kind]} · worked {worked} of {worked + failed} · weight {weight?.toFixed(2)}
              </p>
            </div>
            <IconButton icon={Trash2} label="Forget this lesson" onClick={() => run(() => commands.forgetLesson(id))} />
          </li>
        ))}
      </ul>
      <h3>Models</h3>
      <p className="hint about">
        {ofModels.length ? "This is what Auto has learned" : "Nothing yet. Auto learns"} from your thumbs, retries and
        undos, and from checks that passed or failed.
      </p>
      <ul className="list">
        {ofModels.map((lesson) => (
          <li key={lesson}>{lesson}</li>
        ))}
      </ul>
    </>
  );
}
