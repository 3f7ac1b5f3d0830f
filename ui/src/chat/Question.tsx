import { Check, Minus } from "lucide-react";
import { type KeyboardEvent, useEffect } from "react";
import type { QuestionView } from "../core/bindings";
import { isShortcut, shortcutLabel } from "../parts/keys";
import { answer } from "../state/turns";
import { focusComposer } from "./focusComposer";

interface Props {
  conversation: string;
  question: QuestionView;
  isWaiting: boolean;
}

export function Question({ conversation, question: { text, options, done, notDone }, isWaiting }: Props) {
  const tally = [
    { heading: "Done", Icon: Check, lines: done },
    { heading: "Not done", Icon: Minus, lines: notDone },
  ].filter(({ lines }) => lines.length > 0);
  return (
    <section className={isWaiting ? "question waits" : "question"} aria-label="Question">
      {tally.length > 0 && (
        <div className="tally">
          {tally.map(({ heading, Icon, lines }) => (
            <div key={heading}>
              <h3>{heading}</h3>
              <ul>
                {lines.map((line, index) => (
                  <li key={index}>
                    <Icon /> <bdi className="grow">{line}</bdi>
                  </li>
                ))}
              </ul>
            </div>
          ))}
        </div>
      )}
      <p dir="auto" className="asked">
        {text}
      </p>
      {isWaiting && <Options conversation={conversation} options={options} />}
    </section>
  );
}

function pick(conversation: string, option: number): void {
  answer(conversation, option);
  focusComposer();
}

/** They take no focus, so that a key meant for the composer picks nothing. */
function Options({ conversation, options }: { conversation: string; options: string[] }) {
  useEffect(() => {
    const onKey = (event: globalThis.KeyboardEvent) => {
      const option = options.findIndex((_, index) => isShortcut(event, String(index + 1)));
      if (option < 0 || event.repeat || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      pick(conversation, option);
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [conversation, options]);
  const move = (event: KeyboardEvent) => {
    const { previousElementSibling: above, nextElementSibling: below } = event.currentTarget;
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    const next = event.key === "ArrowUp" ? (above ?? event.currentTarget) : below;
    if (next instanceof HTMLElement) next.focus();
    else focusComposer();
  };
  return (
    <>
      <div className="answers">
        {options.map((option, index) => (
          <button key={index} type="button" onClick={() => pick(conversation, index)} onKeyDown={move}>
            <bdi className="grow">{option}</bdi>
            <kbd>{shortcutLabel(String(index + 1))}</kbd>
          </button>
        ))}
      </div>
      <p className="hint">Or type your own answer.</p>
    </>
  );
}
