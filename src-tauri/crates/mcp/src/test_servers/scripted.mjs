// An MCP server on stdio that follows script.json in the given folder, and records what it gets in record.jsonl.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const PAGE = 50;
const [folder, ...args] = process.argv.slice(2);
const script = () => JSON.parse(readFileSync(join(folder, "script.json"), "utf8"));
const record = (message) => appendFileSync(join(folder, "record.jsonl"), `${JSON.stringify(message)}\n`);

function stubborn() {
  process.on("SIGTERM", () => {});
  setTimeout(() => process.exit(), 120_000);
}

function answer({ method, params }) {
  const { tools, reply, crashOnUnknown } = script();
  if (method === "initialize") {
    const serverInfo = { name: "scripted", version: "1" };
    return { result: { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo } };
  }
  if (method === "tools/list") {
    const end = Number(params?.cursor ?? 0) + PAGE;
    return { result: { tools: tools.slice(end - PAGE, end), nextCursor: end < tools.length ? `${end}` : undefined } };
  }
  if (method === "tools/call") return reply;
  return crashOnUnknown ? "exit" : { error: { code: -32601, message: "Method not found" } };
}

const pids = [process.pid];
if (script().startsChild) {
  stubborn();
  pids.push(spawn(process.execPath, ["-e", `(${stubborn})()`], { stdio: "ignore" }).pid);
}
record({ method: "start", params: { pids, cwd: process.cwd(), env: process.env, args } });
console.error("started with", JSON.stringify(args), JSON.stringify(process.env));

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  delete message.params?._meta;
  record(message);
  if (message.id === undefined) continue;
  const reply = answer(message);
  if (reply === "exit") process.exit(1);
  if (reply !== "hang") console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...reply }));
}
