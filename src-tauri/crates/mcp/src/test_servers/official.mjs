// Runs a server made of the official packages in the given folder. One on HTTP prints its origin, and ends with its input.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createRequire } from "node:module";
import { Server } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";

const [installed, kind] = process.argv.slice(2);
const require = createRequire(join(installed, "index.js"));
const sdk = (path) => require(`@modelcontextprotocol/sdk/${path}.js`);
const originOf = (server) => `http://127.0.0.1:${server.address().port}`;

function modernServer() {
  const server = new (require("@modelcontextprotocol/server").McpServer)({ name: "modern", version: "1" });
  server.registerTool("hello", { description: "Greets." }, () => ({ content: [{ type: "text", text: "Hello." }] }));
  return server;
}

async function everything() {
  // It would listen on every interface.
  const listen = Server.prototype.listen;
  Server.prototype.listen = function () {
    return listen.call(this, 0, "127.0.0.1", () => process.stdout.write(`${originOf(this)}\n`));
  };
  console.log = () => {};
  const main = "node_modules/@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js";
  await import(pathToFileURL(join(installed, main)));
}

function requireSignIn(app, origin) {
  const { InvalidGrantError, InvalidTokenError } = sdk("server/auth/errors");
  const { mcpAuthRouter, getOAuthProtectedResourceMetadataUrl } = sdk("server/auth/router");
  const resourceServerUrl = new URL("/mcp", origin);
  const [clients, challenges, access, refresh] = [new Map(), new Map(), new Set(), new Set()];
  const issue = (resource) => {
    if (resource?.href !== resourceServerUrl.href) throw new InvalidGrantError("wrong resource");
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "bearer", expires_in: 3600 };
    access.add(tokens.access_token);
    refresh.add(tokens.refresh_token);
    return tokens;
  };
  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => clients.set(client.client_id, client).get(client.client_id),
    },
    authorize(_client, { codeChallenge, redirectUri, state }, response) {
      const code = randomUUID();
      challenges.set(code, codeChallenge);
      response.redirect(`${redirectUri}?${new URLSearchParams({ code, state })}`);
    },
    challengeForAuthorizationCode: (_client, code) => challenges.get(code),
    exchangeAuthorizationCode: (_client, _code, _verifier, _redirect, resource) => issue(resource),
    exchangeRefreshToken(_client, token, _scopes, resource) {
      if (!refresh.delete(token)) throw new InvalidGrantError("unknown refresh token");
      return issue(resource);
    },
    verifyAccessToken(token) {
      if (!access.has(token)) throw new InvalidTokenError("unknown token");
      return { token, clientId: "", scopes: [], expiresAt: Date.now() / 1000 + 3600 };
    },
  };
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(origin), resourceServerUrl }));
  app.post(["/expire", "/revoke"], (request, response) => {
    access.clear();
    if (request.path === "/revoke") refresh.clear();
    response.end();
  });
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
  app.use("/mcp", sdk("server/auth/middleware/bearerAuth").requireBearerAuth({ verifier: provider, resourceMetadataUrl }));
}

async function modern() {
  const app = require("express")();
  const listener = app.listen(0, "127.0.0.1");
  await once(listener, "listening");
  const origin = originOf(listener);
  if (kind === "oauth") requireSignIn(app, origin);
  const handler = require("@modelcontextprotocol/server").createMcpHandler(modernServer, { legacy: "reject" });
  const serve = async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await handler.fetch(new Request(`${origin}/mcp`, { method, headers, body, duplex: "half" }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  };
  app.all("/mcp", serve);
  app.all("/keyed", (request, response) =>
    request.headers.authorization === "Bearer right-key" ? serve(request, response) : response.status(401).end(),
  );
  app.all("/moved", (request, response) => response.redirect(307, request.query.to));
  console.log(origin);
}

if (kind === "modern-stdio") {
  require("@modelcontextprotocol/server/stdio").serveStdio(modernServer, { legacy: "reject" });
} else {
  process.stdin.on("end", () => process.exit()).resume();
  await (kind === "everything" ? everything() : modern());
}
