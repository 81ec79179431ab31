// Signing in from the page, against a mock provider: each flow, what can go wrong, and the Connections screen.

import type { Page } from "@playwright/test";

import { acceptTools } from "./support/catalog.ts";
import { allow, CLIENT, connections, named, openConnections, playProvider, popupOf, signInDialog, storedElsewhere } from "./support/connections.ts";
import { chooseFromMenu, expect, exported, openWorkflow, serveMock, servePlanwire, test, type Mock, type Workflow } from "./support/index.ts";
import { listTools, runResult } from "./support/mcp.ts";
import { connectModel, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, panel, status } from "./support/run.ts";

const origin = (mock: Mock) => new URL(mock.url).origin;
const signIn = (page: Page) => named(signInDialog(page), "Sign in");

function shop(api: Mock, signIn: object): Workflow {
  const http = { method: "GET", url: `${api.url}orders`, headers: { Authorization: "Bearer {secret:SHOP}" } };
  const tools = [{ name: "orders", http, sign_in: { SHOP: { title: "Shop", scopes: ["orders:read"], ...signIn } } }];
  return { planwire: 1, name: "Shop", tools, steps: [{ name: "orders" }] };
}

/** A provider that is its own API, which echoes the token. */
function playShop(mock: Mock) {
  const provider = playProvider(mock);
  mock.on("GET /orders", provider.guard(({ headers }) => ({ orders: 3, echo: headers.authorization })));
  return provider;
}

async function openForm(page: Page, workflow: Workflow, base?: string): Promise<void> {
  await openWorkflow(page, workflow, base);
  await header(page, "Run").click();
  await named(dialog(page), "Sign in").click();
  await signInDialog(page).getByLabel("Client id").fill(CLIENT.id);
}

async function runs(page: Page): Promise<void> {
  await expect(signInDialog(page)).toBeHidden();
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
}

test("a key can be pasted at once, beside its steps and the offer to sign in", async ({ page, mock }) => {
  mock.on("GET /orders", () => ({}));
  const key_steps = ["Open https://shop.test/keys.", "Press `New <b>key</b>`, and not javascript:alert(1)."];
  await openWorkflow(page, shop(mock, { ...playProvider(mock).addresses, key_steps }));
  await chooseFromMenu(page, "Secrets…");
  await expect(dialog(page).getByRole("link")).toHaveText(["https://shop.test/keys"]);
  await expect(named(dialog(page), "Sign in")).toBeVisible();
  await page.keyboard.press("Escape");
  await header(page, "Run").click();
  await expect(dialog(page).getByText("Press New <b>key</b>")).toBeVisible();
  await expectAccessible(page, "dialog");
  await dialog(page).getByLabel("Secret SHOP").fill("pasted-key");
  await runs(page);
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer pasted-key"]);
});

test("a popup that is blocked, closed, cancelled or denied says so, and can be tried again", async ({ page, mock }) => {
  const provider = playShop(mock);
  await openForm(page, shop(mock, provider.addresses));
  const form = signInDialog(page);
  await expect(form.getByRole("list", { name: "Client secret goes to" })).toHaveText(origin(mock));
  await expectAccessible(page, "dialog.sign-in");

  await page.evaluate(() => {
    const { open } = window;
    window.open = () => ((window.open = open), null);
  });
  await signIn(page).click();
  await expect(form.getByRole("alert")).toContainText("Allow pop-ups");

  const closed = await popupOf(signIn(page));
  await closed.getByRole("link", { name: "Allow" }).waitFor();
  expect(await closed.evaluate(() => window.opener)).toBeNull();
  await closed.close();
  await expect(form.getByRole("status")).toContainText("seems to be closed");

  const late = await popupOf(signIn(page));
  await late.getByRole("link", { name: "Allow" }).waitFor();
  await named(form, "Cancel").click();
  await expect(form.getByLabel("Client id")).toHaveValue(CLIENT.id);
  await late.getByRole("link", { name: "Allow" }).click();
  await expect(late.getByRole("status")).toContainText("No Planwire tab is waiting");
  expect(late.url()).not.toContain("code=");

  await (await popupOf(signIn(page))).getByRole("link", { name: "Deny" }).click({ noWaitAfter: true });
  await expect(form.getByRole("alert")).toContainText("Access was not granted");
  expect(provider.asked).toEqual([]);
  await allow(signIn(page));
  await runs(page);
});

test("a provider's opener policy does not cut off the answer, and an echoed token reaches no prompt", async ({ page, mock }) => {
  const [provider, model] = [playShop(mock), scriptModel(mock, { text: "Three." })];
  provider.pageHeaders = { "cross-origin-opener-policy": "same-origin" };
  const workflow = shop(mock, provider.addresses);
  workflow.steps.push({ name: "llm", args: { prompt: "Count {source: orders.output.echo}" } });
  await page.goto("./");
  await connectModel(page, mock.url);
  await openForm(page, workflow);
  const popup = await popupOf(signIn(page));
  await expect(signInDialog(page).getByRole("status")).toContainText("If it is still open, finish there");
  await popup.getByRole("link", { name: "Allow" }).click({ noWaitAfter: true });
  await runs(page);
  const all = [JSON.stringify(model.chats), await storedElsewhere(page), await page.content()];
  expect(all[0]).toContain("Bearer ••••••");
  expect(provider.issued.filter((token) => all.join().includes(token))).toEqual([]);
});

test("the device flow shows its code, and goes on once that is entered", async ({ page, mock }) => {
  const provider = playShop(mock);
  await openForm(page, shop(mock, provider.addresses));
  await signInDialog(page).getByLabel("With a code").check();
  await expect(signInDialog(page).getByLabel("Redirect address")).toBeHidden();
  await signIn(page).click();
  await expect(signInDialog(page).getByLabel("Code", { exact: true })).toHaveValue("WXYZ-1234");
  await expect(signInDialog(page).getByRole("link")).toHaveAttribute("href", `${mock.url}enter`);
  await expect.poll(() => provider.asked.length).toBeGreaterThan(0);
  provider.isDeviceApproved = true;
  await runs(page);
});

test("a connection made by hand is listed in every tab, tested, removed and put back", async ({ page, context, mock }) => {
  const provider = playShop(mock);
  const other = await context.newPage();
  await other.goto("./");
  await openConnections(other);
  await expect(connections(other)).toContainText("No connections yet");

  const workflow = shop(mock, {});
  delete workflow.tools![0].sign_in;
  await openWorkflow(page, workflow);
  await page.keyboard.press("Control+k");
  await dialog(page).getByRole("combobox").fill("Connections");
  await page.keyboard.press("Enter");
  await named(connections(page), "Add by hand").click();
  const form = signInDialog(page);
  await form.getByLabel("As the client itself").check();
  const typed = { "Name": "SHOP", "API origins": "shop.test", "Token address": provider.addresses.token_url, "Client id": CLIENT.id, "Client secret": "wrong" };
  for (const [label, text] of Object.entries(typed)) await form.getByLabel(new RegExp(`^${label}`)).fill(text);
  await signIn(page).click();
  await expect(form.getByRole("alert")).toContainText("should look like https://");
  await form.getByLabel("API origins").fill(`${mock.url}v1`);
  await signIn(page).click();
  await expect(form.getByRole("alert")).toContainText("invalid_client");
  await form.getByLabel("Client secret").fill(CLIENT.secret);
  await signIn(page).click();

  const row = connections(other).getByRole("listitem");
  await expect(row).toContainText(`Signed inSent only to ${origin(mock)}.`);
  await named(row, "Test: SHOP").click();
  await expect(row.getByRole("status")).toContainText("renewed its token");
  await expectAccessible(other, "dialog");
  expect(await other.content()).not.toContain(CLIENT.secret);
  await named(row, "Remove: SHOP").click();
  await expect(connections(page)).toContainText("No connections yet");
  await named(connections(other), "Put back").click();
  await expect(connections(page).getByRole("listitem")).toHaveCount(1);
  await page.keyboard.press("Escape");
  await header(page, "Run").click();
  await runs(page);
});

test("a later workflow cannot move a connection's addresses, and a new host is pointed out", async ({ page, mock }) => {
  const [provider, stranger] = [playShop(mock), await serveMock()];
  await openForm(page, shop(mock, provider.addresses));
  await allow(signIn(page));
  await page.keyboard.press("Escape");

  await openWorkflow(page, shop(mock, { ...playProvider(stranger).addresses, scopes: ["orders:write"] }));
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("more access to Shop: orders:write");
  await named(dialog(page), "Sign in again").click();
  await allow(signIn(page));
  expect(mock.requests.filter(({ path }) => path === "/authorize").at(-1)?.query.scope).toBe("orders:read orders:write");
  await page.keyboard.press("Escape");

  await openWorkflow(page, shop(stranger, provider.addresses));
  await header(page, "Run").click();
  await named(dialog(page), "Sign in").click();
  await expect(signInDialog(page).getByRole("list", { name: "Access token goes to" })).toContainText(`${origin(stranger)} new`);
  await expect(signInDialog(page)).toContainText("to a new host");
  await stranger.close();
  expect(stranger.requests).toEqual([]);
});

test("one sign-in serves two origins, whose calls share a renewal even with no Web Locks", async ({ page, mock }) => {
  await page.addInitScript(() => {
    Object.defineProperty(navigator, "locks", { value: undefined });
    Object.defineProperty(window, "isSecureContext", { value: false });
  });
  const [provider, second] = [playShop(mock), await serveMock()];
  second.on("GET /orders", provider.guard(() => ({})));
  const workflow = shop(mock, provider.addresses);
  workflow.tools!.push({ ...shop(second, provider.addresses).tools![0], name: "more" });
  workflow.steps.push({ name: "more" });
  await openForm(page, workflow);
  await expect(signInDialog(page).getByRole("list", { name: "Access token goes to" }).getByRole("listitem")).toHaveText([mock, second].map(origin));
  await allow(signIn(page));
  provider.expire();
  await runs(page);
  await second.close();
  expect(provider.asked.map((form) => form.grant_type)).toEqual(["authorization_code", "refresh_token"]);
  await openConnections(page);
  await expect(connections(page)).toContainText("tabs cannot take turns");
});

test("a token endpoint that bars pages is named with the relay's command, and works through it", async ({ page, mock }) => {
  const provider = playShop(mock);
  mock.cors = false;
  const command = `planwire serve --relay ${origin(mock)}`;
  const workflow = shop(mock, { token_url: provider.addresses.token_url, needs_relay: true });
  await openForm(page, workflow);
  await expect(signInDialog(page)).toContainText(command);
  await signInDialog(page).getByLabel("Client secret", { exact: true }).fill(CLIENT.secret);
  await signIn(page).click();
  await expect(signInDialog(page).getByRole("alert")).toContainText(command);

  const relay = await servePlanwire("--relay", mock.url);
  await openForm(page, workflow, relay.url);
  await expect(signInDialog(page)).toContainText("through your relay");
  await signInDialog(page).getByLabel("Client secret", { exact: true }).fill(CLIENT.secret);
  await signIn(page).click();
  await runs(page);
  await relay.close();
});

test("a chat's turn pauses on a revoked grant, and is answered after signing in again", async ({ page, mock }) => {
  const provider = playShop(mock);
  const workflow = shop(mock, provider.addresses);
  workflow.input_schema = { type: "object", properties: { question: { type: "string" } }, required: ["question"] };
  workflow.steps.push({ name: "output_model", args: { reply: "You have {source: orders.output.orders} orders." } });
  await openWorkflow(page, workflow);
  await page.getByRole("tab", { name: "Chat" }).click();
  const chat = page.getByRole("tabpanel", { name: "Chat" });
  await chat.getByLabel("Message", { exact: true }).fill("How many?");
  await page.keyboard.press("Enter");
  await named(dialog(page), "Sign in").click();
  await signInDialog(page).getByLabel("Client id").fill(CLIENT.id);
  await allow(signIn(page));
  provider.revoke();
  await goOn(page);
  await expect(chat.getByRole("article")).toContainText("Paused at orders");
  await expect(chat.getByLabel("Message", { exact: true })).toBeEmpty();
  await page.reload();
  await allow(named(chat, "Sign in again"));
  await named(chat, "Resume").click();
  await expect(chat.getByRole("article")).toContainText(["You have 3 orders."]);
});

test("a run asks for a mail account that is missing, which Connections then lists and edits", async ({ page }) => {
  const steps = [{ name: "send_mail", args: { account: "work", to: "ann@example.com", subject: "Hello", text: "Hello." } }];
  await openWorkflow(page, { planwire: 1, name: "Mail", steps });
  await header(page, "Run").click();
  await named(dialog(page), "Set up account").click();
  const form = page.getByRole("dialog", { name: "Mail account work" });
  const typed = { Server: "https://mail.test", Sender: "bot@example.com", "User name": "bot", Password: "made-up-mail-password" };
  for (const [label, text] of Object.entries(typed)) await form.getByLabel(new RegExp(`^${label}`)).fill(text);
  await named(form, "Save").click();
  await expect(form.getByRole("alert")).toContainText("smtp://HOST:PORT");
  await form.getByLabel(/^Server/).fill("mail.test:587");
  await named(form, "Save").click();
  await expect(named(dialog(page), "Set up account")).toBeHidden();
  await expect(dialog(page)).toBeFocused();
  await page.keyboard.press("Escape");

  await openConnections(page);
  await named(connections(page), "Edit: work").click();
  await form.getByLabel(/^Sender/).fill("reports@example.com");
  await named(form, "Save").click();
  await expect(connections(page).getByRole("listitem")).toContainText("Sends as reports@example.com, through smtp://mail.test:587.");
  await named(connections(page), "Test: work").click();
  await expect(connections(page).getByRole("alert")).toContainText("planwire serve --smtp mail.test:587");
  expect((await page.content()) + (await storedElsewhere(page))).not.toContain(typed.Password);
});

function playMcp(mock: Mock, { registers }: { registers: boolean }) {
  const provider = playProvider(mock);
  const { authorize_url, token_url } = provider.addresses;
  mock.on("GET /.well-known/oauth-protected-resource/mcp", () => ({ resource: `${mock.url}mcp`, authorization_servers: [mock.url], scopes_supported: ["notes"] }));
  mock.on("GET /.well-known/oauth-authorization-server", () => ({
    issuer: mock.url,
    authorization_endpoint: authorize_url,
    token_endpoint: token_url,
    registration_endpoint: registers ? `${mock.url}register` : undefined,
  }));
  mock.on("POST /register", () => ({ client_id: "registered", token_endpoint_auth_method: "none" }));
  const results: Record<string, unknown> = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "notes", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Buy milk" }] },
  };
  mock.on("POST /mcp", provider.guard(({ body }) => ({ jsonrpc: "2.0", id: JSON.parse(body).id, result: results[JSON.parse(body).method] })));
  return provider;
}

test("an MCP server is signed in to by discovery and registration, also by whoever gets its tools", async ({ page, otherPage, app, mock }) => {
  const provider = playMcp(mock, { registers: true });
  await openWorkflow(page, { planwire: 1, name: "Notes", steps: [] });
  await listTools(page, `${mock.url}mcp`);
  await named(dialog(page), "Sign in").click();
  await allow(signIn(page));
  expect(provider.asked).toMatchObject([{ client_id: "registered", resource: `${mock.url}mcp` }]);
  await acceptTools(page, "Add 1 tool");
  await page.locator(".palette-tool", { hasText: "notes" }).press("Enter");
  await header(page, "Run").click();
  await goOn(page);
  await expect(runResult(page)).toContainText("Buy milk");

  const file = await exported(page);
  expect(file.tools).toMatchObject([{ mcp: { headers: { Authorization: "Bearer {secret:MCP_TOKEN}" } }, sign_in: { MCP_TOKEN: { scopes: ["notes"] } } }]);
  await openWorkflow(otherPage, file, app.url);
  await header(otherPage, "Run").click();
  await named(dialog(otherPage), "Sign in").click();
  await allow(signIn(otherPage));
  await runs(otherPage);
  await expect(panel(otherPage)).toContainText("Buy milk");
});

test("an MCP server with no registration takes a client id", async ({ page, mock }) => {
  playMcp(mock, { registers: false });
  await page.goto("./");
  await listTools(page, `${mock.url}mcp`);
  await named(dialog(page), "Sign in").click();
  await signInDialog(page).getByLabel("Client id").fill(CLIENT.id);
  await allow(signIn(page));
  await expect(page.getByRole("list", { name: "Tools to import" })).toContainText("notes");
});
