// `planwire serve --relay`, in front of a server that has no CORS.

import http from "node:http";

import { expect, openWorkflow, servePlanwire, test as base, type Server } from "./support/index.ts";
import { confirmRun, listTools, pressRun, runPanel, runResult } from "./support/mcp.ts";
import { openAsOwner, serveWithData } from "./support/owner.ts";

const test = base.extend<{ relay: Server }>({
  relay: async ({ mock }, use) => {
    mock.cors = false;
    const server = await servePlanwire("--relay", mock.url);
    await use(server);
    await server.close();
  },
});

const origin = (server: Server) => new URL(server.url).origin;
const calling = (binding: object) => ({ planwire: 1, tools: [{ name: "call", http: binding }], steps: [{ name: "call" }] });

/** The header in which the page describes a request to the relay. */
function envelope(url: string, headers: string[][] = []) {
  const head = JSON.stringify({ method: "GET", url, headers, follow_redirects: true });
  return { "planwire-relay": Buffer.from(head).toString("base64") };
}

/** A POST to the relay as the app's own page makes it, but for `headers`. */
function post(server: Server, headers: Record<string, string | undefined>): Promise<http.IncomingMessage> {
  const given = Object.entries({ origin: origin(server), ...headers }).filter(([, value]) => value !== undefined);
  return new Promise((resolve, reject) => {
    http.request(`${server.url}relay`, { method: "POST", headers: Object.fromEntries(given) }, resolve).on("error", reject).end();
  });
}

test("without the relay, a refusal names CORS and the command", async ({ page, mock }) => {
  mock.cors = false;
  const advice = new RegExp(`\\(CORS\\).*planwire serve --relay ${origin(mock)} `);
  await openWorkflow(page, calling({ method: "GET", url: `${mock.url}data` }));
  await pressRun(page);
  await confirmRun(page);
  await expect(runPanel(page).getByRole("alert")).toContainText(advice);
  await listTools(page, `${mock.url}mcp`);
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(advice);
  await page.getByRole("tab", { name: "API description" }).click();
  await page.getByLabel("Description, or its URL").fill(`${mock.url}openapi.json`);
  await page.getByRole("dialog").locator("[type=submit]").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(advice);
});

test("a run goes through it with its secret and no cookie, and opening sends nothing", async ({ page, context, mock, relay }) => {
  mock.on("PUT /data", ({ headers }, response) => {
    response.setHeader("set-cookie", "theirs=1");
    return { saw: headers.authorization };
  });
  await context.addCookies([{ name: "ours", value: "1", url: relay.url }]);
  const headers = { Authorization: "Bearer {secret:KEY}" };
  await openWorkflow(page, calling({ method: "PUT", url: `${mock.url}data?q=a%2Fb`, headers }), relay.url);
  await pressRun(page);
  await expect(page.getByRole("dialog")).toContainText(`Sent only to ${origin(mock)}`);
  await page.getByLabel("Secret KEY").fill("hunter2");
  expect(mock.requests).toEqual([]);
  await confirmRun(page);
  await expect(runResult(page)).toContainText("Bearer ••••••");
  const sent = { authorization: "Bearer hunter2", host: new URL(mock.url).host };
  expect(mock.requests).toMatchObject([{ query: { q: "a/b" }, body: "{}", headers: sent }]);
  expect(mock.requests[0]?.headers).not.toHaveProperty("cookie");
  expect(await context.cookies()).toMatchObject([{ name: "ours" }]);
});

test("it streams an MCP server's replies, which never end, and carries the session", async ({ page, mock, relay }) => {
  let open = 0;
  mock.on("POST /mcp", ({ body, headers }, response) => {
    const { id, method } = JSON.parse(body);
    if (method !== "initialize" && headers["mcp-session-id"] !== "s1") return void response.writeHead(400).end();
    if (!id) return void response.writeHead(202).end();
    const result = method === "initialize" ? { protocolVersion: "2025-11-25" } : { tools: [{ name: "hidden_gem" }] };
    open += 1;
    response.on("close", () => (open -= 1));
    response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": "s1" });
    response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
  });
  await openWorkflow(page, { planwire: 1, steps: [] }, relay.url);
  await listTools(page, `${mock.url}mcp`);
  await expect(page.getByRole("list", { name: "Tools to import" })).toContainText("hidden_gem");
  await expect.poll(() => open).toBe(0);
});

test("it is off by default, and deaf to other pages and for other origins", async ({ app, mock, relay }) => {
  const asked = envelope(`${mock.url}data`);
  expect((await post(app, asked)).statusCode).toBe(405);
  const renamed = `rebound.test:${new URL(relay.url).port}`;
  for (const headers of [
    { origin: origin(app) },
    { origin: "null" },
    { origin: undefined },
    { host: renamed, origin: `http://${renamed}` },
    { "sec-fetch-site": "same-site" },
    envelope(`${app.url}samples/status`),
  ]) {
    const { statusCode, headers: answered } = await post(relay, { ...asked, ...headers });
    expect([statusCode, answered["access-control-allow-origin"]], JSON.stringify(headers)).toEqual([403, undefined]);
  }
  expect(mock.requests).toEqual([]);
  expect((await post(relay, asked)).statusCode).toBe(200);
});

test("a reply is never a page, and a redirect never leads elsewhere", async ({ app, mock, relay }) => {
  mock.on("GET /page", (_, response) => void response.writeHead(200, { "content-type": "text/html" }).end("<h1>"));
  mock.on("GET /moved", ({ query }, response) => void response.writeHead(302, { location: query.to }).end());
  const own = [["Host", "other.test"], ["Cookie", "a=1"]];
  expect((await post(relay, envelope(`${mock.url}moved?to=/page`, own))).headers).toMatchObject({
    "content-type": "application/octet-stream",
    "x-content-type-options": "nosniff",
    "content-security-policy": expect.stringContaining("sandbox"),
  });
  const seen = mock.requests.map(({ path, headers }) => [path, headers.host, headers.cookie]);
  expect(seen).toEqual(["/moved", "/page"].map((path) => [path, new URL(mock.url).host, undefined]));
  expect((await post(relay, envelope(`${mock.url}moved?to=${app.url}samples/status`))).statusCode).toBe(502);
});

test("once others may reach the server, it relays only for a page that has the owner's token", async ({ page, mock }) => {
  mock.cors = false;
  mock.on("GET /data", () => ({ relayed: "for the owner" }));
  const server = await serveWithData("--relay", mock.url, "--public-url", "https://flows.example.com");
  try {
    expect((await post(server, envelope(`${mock.url}data`))).statusCode).toBe(403);
    await openAsOwner(page, server);
    await openWorkflow(page, calling({ method: "GET", url: `${mock.url}data` }), server.url);
    await pressRun(page);
    await confirmRun(page);
    await expect(runResult(page)).toContainText("for the owner");
  } finally {
    await server.close();
  }
});
