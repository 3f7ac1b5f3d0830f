// Slash commands in the composer. What only looks like one, such as a path, is an ordinary message.

import { type KeyboardEvent, type ReactNode, useState } from "react";
import { showAlert } from "../state/alert";
import { COMMANDS, type Command, run, situationNow } from "./table";

interface Slash {
  suggestions: ReactNode;
  /** For the text field. */
  aria: { "aria-controls"?: string; "aria-activedescendant"?: string };
  /** Each returns whether it took the key or the draft. */
  takeKey: (event: KeyboardEvent) => boolean;
  takeDraft: () => boolean;
}

const namesOf = ({ id, aliases = [] }: Command) => [id, ...aliases];

export function useSlash(draft: string, setDraft: (text: string) => void): Slash {
  // A choice holds for the draft that it was made on. An index of -1 closes the list.
  const [choice, setChoice] = useState({ draft, index: 0 });
  if (choice.draft !== draft && choice.index !== 0) setChoice({ draft, index: 0 });
  // Only a plan's goal can take several lines.
  const [, word, rest] = /^\/([a-z]*)(?: (.*))?$/.exec(draft) ?? /^\/(plan) (start\s.*)$/s.exec(draft) ?? [];
  const named = COMMANDS.find((command) => word && namesOf(command).includes(word));
  const isOpen = word !== undefined && rest === undefined && choice.index >= 0;
  const fits = (command: Command) => namesOf(command).some((name) => name.startsWith(word ?? ""));
  const fitting = named ? [named] : COMMANDS.filter(fits);
  const offered = isOpen ? fitting.filter((command) => command.given(situationNow())) : [];
  const chosen = offered[choice.index];

  const start = ({ id, label, argument, given }: Command) => {
    if (rest?.trim() && !argument) return showAlert(`/${word} takes nothing after it here. Send it alone.`);
    if (!given(situationNow())) return showAlert(`“${label}” does not apply to this conversation right now.`);
    setDraft("");
    run(id, rest?.trim());
  };
  const takeKey = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
    if (!chosen) return false;
    if (step !== undefined) setChoice({ draft, index: (choice.index + step) % offered.length });
    else if (event.key === "Escape") setChoice({ draft, index: -1 });
    else if (event.key === "Tab" && !event.shiftKey) setDraft(`/${chosen.id} `);
    else return false;
    event.preventDefault();
    return true;
  };
  const takeDraft = () => {
    const command = chosen ?? named;
    if (command) start(command);
    return command !== undefined;
  };
  return {
    suggestions: chosen && <Suggestions offered={offered} chosen={chosen} onPick={start} />,
    aria: chosen ? { "aria-controls": "slash", "aria-activedescendant": `slash-${chosen.id}` } : {},
    takeKey,
    takeDraft,
  };
}

interface Props {
  offered: Command[];
  chosen: Command;
  onPick: (command: Command) => void;
}

function Suggestions({ offered, chosen, onPick }: Props) {
  return (
    <div
      id="slash"
      role="listbox"
      aria-label="Commands"
      tabIndex={0}
      className="popup slash"
      onMouseDown={(event) => event.preventDefault()}
    >
      {offered.map((command) => (
        <button
          key={command.id}
          ref={(row) => void (command === chosen && row?.scrollIntoView({ block: "nearest" }))}
          id={`slash-${command.id}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={command === chosen}
          onClick={() => onPick(command)}
        >
          <command.icon />
          <span className="grow">
            /{command.id} <span className="hint">{command.argument}</span>
          </span>
          <span className="hint">{command.label}</span>
        </button>
      ))}
    </div>
  );
}
