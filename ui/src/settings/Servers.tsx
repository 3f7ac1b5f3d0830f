import { Channel } from "@tauri-apps/api/core";
import { openUrl } from "@tauri-apps/plugin-opener";
import { useState } from "react";
import { commands, type ServerState, type ServerView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { useChange } from "../core/useChange";
import { Removal } from "../memory/Removal";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { CopyButton } from "../parts/CopyButton";
import { Fold } from "../parts/Fold";
import { showAlert } from "../state/alert";
import { SecretFailure } from "./KeychainNotice";

const STATES: Record<ServerState, { word: string; tone: string }> = {
  stopped: { word: "Starts when needed", tone: "" },
  starting: { word: "Starting", tone: "" },
  running: { word: "Running", tone: "ok" },
  needs_sign_in: { word: "Needs sign-in", tone: "warning" },
  failed: { word: "Failed", tone: "failed" },
};

const EXAMPLE = '{ "mcpServers": {\n  "name": { "command": "npx", "args": ["-y", "some-server"] }\n} }';

export function Servers() {
  const { value: servers, problem } = useLiveReport(commands.servers);
  return (
    <>
      <p className="hint intro">
        An MCP server adds tools. Each call asks you first, but a local server itself runs with your full power, so add
        only those that you trust.
      </p>
      <Failure problem={problem} />
      <ul className="list extensions">
        {servers?.map((server) => (
          <Server key={server.name} server={server} />
        ))}
      </ul>
      <NewServers />
    </>
  );
}

/** For Diagnostics. */
export function ServerStates() {
  const { value: servers = [] } = useLiveReport(commands.servers);
  return (
    servers.length > 0 && (
      <>
        <h3>MCP servers</h3>
        <ul className="list extensions">
          {servers.map((server) => (
            <li key={server.name}>
              <Name server={server} />
              <Findings server={server} />
            </li>
          ))}
        </ul>
      </>
    )
  );
}

function Name({ server: { name, target, state } }: { server: ServerView }) {
  return (
    <div className="name">
      <strong>{name}</strong> <span className={`tag ${STATES[state].tone}`}>{STATES[state].word}</span>
      <p className="hint mono">{target}</p>
    </div>
  );
}

function Findings({ server: { state, tools, stderr, error } }: { server: ServerView }) {
  return (
    <>
      {error && state !== "needs_sign_in" && (
        <Callout tone="failed">
          <p className="sentence">{error}</p>
        </Callout>
      )}
      {tools && (
        <Fold label={tools.length === 1 ? "1 tool" : `${tools.length} tools`}>
          <p className="mono">{tools.join(", ")}</p>
        </Fold>
      )}
      {stderr && (
        <Fold label="Its log (stderr)" startsOpen={state === "failed"}>
          <pre className="output" tabIndex={0}>
            {stderr}
          </pre>
        </Fold>
      )}
    </>
  );
}

function Server({ server }: { server: ServerView }) {
  const { name, state } = server;
  const { isBusy, problem, run } = useChange();
  const signing = useChange();
  const [isRemoving, setRemoving] = useState(false);
  const [address, setAddress] = useState("");
  const signIn = () => {
    const opening = new Channel<string>((url) => {
      setAddress(url);
      openUrl(url).catch(showAlert);
    });
    setAddress("");
    return signing.run(() => commands.signIn(name, opening));
  };
  return (
    <li aria-label={name}>
      <Name server={server} />
      <div className="row">
        {state === "needs_sign_in" && (
          <Button look="primary" className="small" onClick={signIn}>
            Sign in
          </Button>
        )}
        <Button className="small" disabled={isBusy} onClick={() => run(() => commands.testServer(name))}>
          {isBusy ? "Testing…" : "Test"}
        </Button>
        <Button look="quiet" className="small" onClick={() => setRemoving(true)}>
          Remove
        </Button>
      </div>
      {signing.isBusy && address && state === "needs_sign_in" && (
        <Callout tone="info" actions={<CopyButton label="Copy the sign-in address" text={address} />}>
          Sign in in your browser. Reins waits for ten minutes.
        </Callout>
      )}
      <Failure problem={problem ?? signing.problem} />
      <Findings server={server} />
      {isRemoving && (
        <Removal
          question="Its secrets and its tools’ permissions are forgotten too."
          verb="Remove for good"
          onKeep={() => setRemoving(false)}
          onRemove={() => run(() => commands.removeServer(name))}
        />
      )}
    </li>
  );
}

function NewServers() {
  const [pasted, setPasted] = useState("");
  const { isBusy, problem, run } = useChange();
  const add = () => run(() => commands.addServers(pasted).then(() => setPasted("")));
  return (
    <div className="new-servers">
      <h3>
        <label htmlFor="new-servers">Add a server</label>
      </h3>
      <textarea
        id="new-servers"
        className="mono"
        rows={4}
        spellCheck={false}
        placeholder={EXAMPLE}
        value={pasted}
        onChange={(event) => setPasted(event.target.value)}
      />
      <SecretFailure problem={problem} onRetry={add} />
      <div className="row">
        <div className="hint grow">
          {isBusy ? (
            <Busy>Starting it</Busy>
          ) : (
            "Paste the JSON from its instructions. Secrets in it are kept like your keys."
          )}
        </div>
        <Button look="primary" disabled={isBusy || !pasted.trim()} onClick={add}>
          Add and start
        </Button>
      </div>
    </div>
  );
}
