import { Command } from "cmdk";
import { MessageSquare, Search, Settings } from "lucide-react";
import { useState } from "react";
import { commands } from "../core/bindings";
import { useReport } from "../core/reports";
import { Dialog } from "../parts/Dialog";
import { shortcutLabel } from "../parts/keys";
import { matcher } from "../parts/matcher";
import { openConversation } from "../state/conversation";
import { closePanel } from "../state/panel";
import { COMMANDS, run, useSituation } from "./table";

const TITLES = 500;
const SHOWN_TITLES = 6;

const readTitles = () => commands.conversations(false, TITLES);

export function Palette() {
  const [query, setQuery] = useState("");
  const [situation, matches] = [useSituation(), matcher(query.replace(/^\//, ""))];
  const offered = COMMANDS.filter(
    ({ id, aliases = [], label, given }) => id !== "help" && given(situation) && matches(label, id, ...aliases),
  );
  const titles = useReport(readTitles).value?.filter(({ title }) => title && matches(title)) ?? [];
  const open = (id: string) => {
    closePanel();
    openConversation(id);
  };
  return (
    <Dialog title="Command palette" className="picker palette" onClose={closePanel}>
      <Command label="Type a command or a title" shouldFilter={false} vimBindings={false} loop>
        <Command.Input data-autofocus placeholder="Type a command or a title" value={query} onValueChange={setQuery} />
        <Command.List>
          {offered.length > 0 && (
            <Command.Group heading="Commands">
              {offered.map(({ id, label, icon: Icon, key }) => (
                <Command.Item key={id} value={id} onSelect={() => run(id)}>
                  <Icon />
                  <span className="clipped grow">{label}</span>
                  {key && <kbd>{shortcutLabel(key)}</kbd>}
                </Command.Item>
              ))}
            </Command.Group>
          )}
          {titles.length > 0 && (
            <Command.Group heading="Conversations">
              {titles.slice(0, SHOWN_TITLES).map(({ id, title }) => (
                <Command.Item key={id} value={id} onSelect={() => open(id)}>
                  <MessageSquare />
                  <bdi className="clipped">{title}</bdi>
                </Command.Item>
              ))}
            </Command.Group>
          )}
          {query.trim() && (
            <Command.Group heading="Look further">
              <Command.Item value="in messages" onSelect={() => run("search", query)}>
                <Search />
                <span className="clipped">Search messages for “{query}”</span>
              </Command.Item>
              <Command.Item value="in settings" onSelect={() => run("config", query)}>
                <Settings />
                <span className="clipped">Search settings for “{query}”</span>
              </Command.Item>
            </Command.Group>
          )}
        </Command.List>
      </Command>
    </Dialog>
  );
}
