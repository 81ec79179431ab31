// MCP from the page: the reference server in the session form, and a scripted one in the stateless form.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { acceptTools } from "./support/catalog.ts";
import { expect, exportedText, openWorkflow, test as base, type Server } from "./support/index.ts";
import { confirmRun, listTools, pressRun, runPanel, runResult, serveEverything } from "./support/mcp.ts";

const test = base.extend<{ everything: Server }>({
  everything: async ({}, use) => {
    const server = await serveEverything();
    await use(server);
    await server.close();
  },
});

const EMPTY = { planwire: 1, name: "Trial", steps: [] };
const inPalette = (page: Page, name: string) => page.locator(".palette-tool", { hasText: name });

test("lists the reference server's tools, keeps the allowed ones, and calls one", async ({ page, everything }) => {
  await openWorkflow(page, EMPTY);
  await listTools(page, `${everything.url}mcp`);
  const offered = page.getByRole("list", { name: "Tools to import" });
  await expect(offered).toContainText("get-env");
  await page.getByRole("button", { name: "Select none" }).click();
  await offered.getByRole("checkbox", { name: /get-tiny-image/ }).check();
  await acceptTools(page, "Add 1 tool");
  await inPalette(page, "get-tiny-image").press("Enter");
  await expect(inPalette(page, "get-env")).toHaveCount(0);

  await pressRun(page);
  await expect(page.getByRole("dialog")).toContainText(`MCP get-tiny-image at ${everything.url}mcp`);
  await confirmRun(page);
  await expect(runResult(page)).toContainText("MCP logo");
});

test("wires structured content into the next call, in one session, and fails on isError", async ({ page, everything }) => {
  const posted: string[] = [];
  page.on("request", (request) => {
    if (request.url().startsWith(everything.url)) posted.push(request.postDataJSON()?.method ?? request.method());
  });
  const tools = ["get-structured-content", "get-sum", "absent"].map((name) => ({ name, mcp: { url: `${everything.url}mcp` } }));
  const steps = [
    { id: "weather", name: "get-structured-content", args: { location: "Chicago" } },
    { id: "sum", name: "get-sum", args: { a: "source: weather.output.humidity", b: 1 } },
    { name: "absent", after: ["sum"] },
  ];
  await openWorkflow(page, { ...EMPTY, tools, steps });
  await pressRun(page);
  expect(posted).toEqual([]);
  await confirmRun(page);
  await expect(runPanel(page).getByRole("alert")).toContainText(/The tool failed: .*absent not found/);
  expect(posted.filter((method) => method === "initialize")).toHaveLength(1);
  await expect.poll(() => posted.at(-1)).toBe("DELETE");

  await runPanel(page).getByRole("button", { name: /^sum / }).click();
  await expect(runPanel(page).getByRole("region", { name: "Request" })).toContainText("get-sum");
  await expect(runPanel(page).getByRole("region", { name: "Response" })).toContainText("The sum of 82 and 1 is 83.");
});

test("a key for a stateless server becomes a secret that nothing shows", async ({ page, mock }) => {
  mock.on("POST /mcp", ({ body, headers }, response) => {
    if (headers.authorization !== "Bearer hunter2") return void response.writeHead(401).end();
    const results: Record<string, object> = {
      "server/discover": { supportedVersions: ["2026-07-28"] },
      "tools/list": { tools: [{ name: "whoami", inputSchema: { type: "object" } }] },
      "tools/call": { content: [], structuredContent: { token: "hunter2" } },
    };
    return { jsonrpc: "2.0", id: JSON.parse(body).id, result: results[String(headers["mcp-method"])] };
  });
  await openWorkflow(page, EMPTY);
  await listTools(page, `${mock.url}mcp`, "mistyped");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("401");
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  await page.getByLabel("Key or token").fill("Bearer hunter2");
  await page.getByRole("button", { name: "List tools" }).click();
  await acceptTools(page, "Add 1 tool");
  await inPalette(page, "whoami").press("Enter");
  await pressRun(page);
  await confirmRun(page);
  await expect(runResult(page)).toContainText("••••••");
  await runPanel(page).getByRole("button", { name: /^whoami / }).click();
  expect(await page.content()).not.toContain("hunter2");
  const file = await exportedText(page);
  expect(file).toContain("Bearer {secret:MCP_KEY}");
  expect(file).not.toContain("hunter2");
});

test("a server that hides its session's id from the page is told what to expose", async ({ page, mock }) => {
  let exposes = false;
  mock.on("POST /mcp", ({ body, headers }, response) => {
    const { id, method } = JSON.parse(body);
    if (!exposes) response.removeHeader("access-control-expose-headers");
    response.setHeader("mcp-session-id", "s1");
    if (method === "initialize") return { jsonrpc: "2.0", id, result: { protocolVersion: "2025-06-18" } };
    if (headers["mcp-session-id"]) return { jsonrpc: "2.0", id, result: { tools: [{ name: "whoami" }] } };
    const error = { code: -32000, message: "Bad Request: No valid session ID provided" };
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id: null, error }));
  });
  await openWorkflow(page, EMPTY);
  await listTools(page, `${mock.url}mcp`);
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/Mcp-Session-Id.*Access-Control-Expose-Headers.*No valid session/);
  exposes = true;
  await page.getByRole("button", { name: "List tools" }).click();
  await expect(page.getByRole("list", { name: "Tools to import" })).toContainText("whoami");
});
