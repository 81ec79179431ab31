// From a description to the catalog, and from the catalog into workflows.

import { existsSync } from "node:fs";
import path from "node:path";

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { button, drag, fields, node, onCanvas, pick, port, undoable } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, exported, openWorkflow, ROOT, test } from "./support/index.ts";
import { saved } from "./support/library.ts";
import { connectModel, planReply, planTask, scriptModel } from "./support/model-server.ts";

const TWILIO = path.join(ROOT, "../shared/data/openapi/twilio/openapi.json");
const EMPTY = { planwire: 1, steps: [] };

const dialog = (page: Page) => page.getByRole("dialog");
const rows = (page: Page) => page.getByRole("list", { name: "Tools to import" }).locator("label");
const group = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const DECLARED = 'section:not([aria-label="Triggers"], [aria-label="Built-in steps"], [aria-label="Models and agents"], [aria-label="Code and frames"]) > ul [data-tool]';
const tools = (page: Page, name: string) => group(page, name).locator("[data-tool] b");
const entry = (page: Page, name: string, tool: string) => group(page, name).locator(`[data-tool=${tool}]`);

function operation(operationId: string, more: object = {}) {
  const content = { "application/json": { schema: { $ref: "#/components/schemas/Pet" } } };
  return { get: { operationId, summary: `Does ${operationId}`, responses: { 200: { description: "", content } }, ...more } };
}

function api(title: string, paths: object, pet: Record<string, unknown> = { id: { type: "integer" } }) {
  const components = { schemas: { Pet: fields(pet) }, securitySchemes: { token: { type: "http", scheme: "bearer" } } };
  return { openapi: "3.0.3", info: { title, version: "1" }, servers: [{ url: "https://pets.test" }], paths, components };
}

const BY_ID = { parameters: [{ name: "id", in: "query", schema: { type: "integer" } }] };
const PETS = { "/pet": operation("getPet"), "/feed": operation("feed", BY_ID), "/old": operation("old") };

async function describe(page: Page, description: object | string): Promise<void> {
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(typeof description === "string" ? description : JSON.stringify(description));
  await button(page, "Import").click();
}

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

async function run(page: Page, secret?: string): Promise<void> {
  await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).first().click();
  if (secret) await dialog(page).getByLabel(/^Secret /).fill(secret);
  await dialog(page).getByRole("button", { name: "Run", exact: true }).click();
}

test.beforeEach(({ page }) => openWorkflow(page, EMPTY));

test("a description at a URL becomes an authenticated call", async ({ page, mock }) => {
  const broken = { get: { parameters: [{ $ref: "other.yaml#/id" }] } };
  mock.on("GET /openapi.json", () => ({ ...api("Pets", { ...PETS, "/broken": broken }), security: [{ token: [] }] }));
  mock.on("GET /v2/pet", () => ({ id: 7 }));
  await describe(page, `${mock.url}missing.json`);
  await expect(dialog(page).getByRole("alert")).toContainText("status 404");
  await page.getByLabel("Description, or its URL").fill(`${mock.url}openapi.json`);
  await button(page, "Import").click();
  await expect(rows(page).first()).toHaveText(/GET\s*getPet\s*Does getPet/);
  await expect(dialog(page).locator("details", { hasText: "1 skipped" })).toContainText("/broken");
  await page.getByLabel("Base URL").fill(`${mock.url}v2`);
  await expect(dialog(page)).toContainText(`${mock.url}v2/pet`);
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  await button(page, "Select none").click();
  await page.getByLabel("Search these tools").fill("getpet");
  await button(page, "Select all").click();
  await acceptTools(page, "Add 1 tool");

  await entry(page, "Pets", "getPet").click();
  await run(page, "s3cret-token");
  await expect.poll(() => mock.requests.at(-1)).toMatchObject({ path: "/v2/pet", headers: { authorization: "Bearer s3cret-token" } });
  await expect(node(page, "getPet")).toContainText(/\d+ ms|\d s/);

  await button(page, "Import Pets again").click();
  await expect(dialog(page)).toContainText("Nothing has changed");
  await expect(page.getByLabel("Base URL")).toHaveValue(`${mock.url}v2`);
});

test("the way to authenticate is chosen once, with the API's words beside it and wherever its secret is entered", async ({ page, mock }) => {
  const advice = 'Put "token " in front.';
  const securitySchemes = {
    basic: { type: "http", scheme: "basic" },
    key: { type: "apiKey", in: "header", name: "Authorization", description: advice },
    actAs: { type: "apiKey", in: "query", name: "as" },
  };
  const described = { ...api("Pets", PETS), servers: [], security: [{ basic: [] }, { key: [] }, { actAs: [] }] };
  mock.on("GET /openapi.json", () => ({ ...described, components: { ...described.components, securitySchemes } }));
  mock.on("GET /pet", () => ({ id: 7 }));
  await describe(page, `${mock.url}openapi.json`);
  await expect(page.getByRole("radio", { name: /^basic/ })).toBeChecked();
  await page.getByRole("radio", { name: advice }).check();
  await page.getByLabel("Also send").selectOption("actAs");
  await page.getByLabel("Secret ACT_AS").fill("someone-else");
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  await acceptTools(page, "Add 3 tools");

  await entry(page, "Pets", "getPet").click();
  await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).first().click();
  await expect(dialog(page)).toContainText(advice);
  await page.getByLabel("Secret KEY").fill("token s3cret-token");
  await dialog(page).getByRole("button", { name: "Run", exact: true }).click();
  await expect.poll(() => mock.requests.at(-1)).toMatchObject({ path: "/pet", headers: { authorization: "token s3cret-token" } });
  expect(JSON.stringify(mock.requests.at(-1))).toContain("someone-else");

  await page.reload();
  await button(page, "Import Pets again").click();
  await expect(dialog(page)).toContainText("Nothing has changed");
  await expect(page.getByRole("radio", { name: advice })).toBeChecked();
  await expect(page.getByLabel("Also send")).toHaveValue("actAs");
});

test("a description with no server asks for one", async ({ page }) => {
  await paste(page, JSON.stringify({ ...api("Pets", PETS), servers: [] }));
  await expect(page.getByLabel("Base URL")).toBeFocused();
  await expect(button(page, "Add 3 tools")).toBeDisabled();
  await page.keyboard.type("https://here.test/v1");
  await acceptTools(page, "Add 3 tools");
  await entry(page, "Pets", "getPet").click();
  expect((await exported(page)).tools).toMatchObject([{ http: { url: "https://here.test/v1/pet" } }]);
});

test("a pasted cURL command's token becomes a named secret, and is sent", async ({ page, mock }) => {
  mock.on("GET /orders", () => ({}));
  await paste(page, `curl ${mock.url}orders -H 'Authorization: Bearer tok-1234567890'`);
  await expect(dialog(page)).toContainText("as the secret");
  await acceptTools(page, "Add 1 tool");
  await page.locator(DECLARED).click();
  expect(JSON.stringify(await exported(page))).not.toContain("tok-1234567890");
  await run(page);
  await expect.poll(() => mock.requests).toMatchObject([{ headers: { authorization: "Bearer tok-1234567890" } }]);
});

test("importing again shows the changes, keeps wires and called tools, and is one undo step", async ({ page }) => {
  await describe(page, api("Pets", PETS));
  await acceptTools(page, "Add 3 tools");
  await drag(page, entry(page, "Pets", "getPet"), await onCanvas(page, 0.3, 0.2));
  await drag(page, port(page, "getPet", "out:id"), await onCanvas(page, 0.6, 0.55));
  await pick(page, "feed");
  await expect(node(page, "feed")).toBeVisible();
  const { steps } = await exported(page);
  expect(steps[1].args).toEqual({ id: "source: getPet.output.id" });

  const updated = await undoable(page, async () => {
    const pet = { id: { type: "integer" }, name: { type: "string" } };
    await describe(page, api("Pets", { "/pet": operation("getPet"), "/new": operation("fresh") }, pet));
    await expect(rows(page)).toHaveText([/getPet.*output_schema.name added.*Changed/, /feed.*keeps its copy.*Removed/, /old.*Removed/, /fresh.*Added/]);
    await acceptTools(page, "Apply 4 changes");
    await expect(port(page, "getPet", "out:name")).toBeVisible();
  });
  expect(updated).toMatchObject({ steps, tools: [{ name: "getPet" }, { name: "feed" }] });
  await expect(tools(page, "Pets")).toHaveText(["fresh"]);
  await button(page, "Undo").click();
  await expect(tools(page, "Pets")).toHaveText(["old"]);
});

test("the catalog is shared by tabs and workflows, and sources with the same names stay apart", async ({ page, context }) => {
  const other = await context.newPage();
  // The same link would open the same workflow, whose copies of tools the catalog does not offer again.
  await openWorkflow(other, { ...EMPTY, name: "Other" });
  for (const [title, type] of [["North", "integer"], ["South", "string"]]) {
    await describe(other, api(title, PETS, { id: { type } }));
    await acceptTools(other, "Add 3 tools");
  }
  await page.bringToFront();
  await entry(page, "North", "getPet").click();
  const both = await undoable(page, () => entry(page, "South", "getPet").click());
  expect(both.steps).toMatchObject([{ name: "getPet" }, { name: "getPet_2" }]);
  await expect(node(page, "getPet")).not.toContainText("text");
  await expect(node(page, "getPet_2")).toContainText("text");

  await button(page, "Remove North from the catalog").click();
  await expect(group(other, "North")).toBeHidden();
  await saved(page);
  await other.reload();
  await expect(tools(other, "South")).toHaveText(["getPet", "feed", "old"]);
  await expect(group(other, "North")).toBeHidden();
  await button(page, "Put back").click();
  await expect(group(other, "North")).toBeVisible();
});

test("a tool written in the form is there for the next workflow", async ({ page }) => {
  await button(page, "Add an HTTP tool").click();
  await dialog(page).getByLabel("Name", { exact: true }).fill("get_tide");
  await dialog(page).getByLabel("URL").fill("https://tides.test/now");
  await acceptTools(page, "Add tool");
  await expect(page.locator("[data-tool=get_tide]")).toHaveCount(1);
  await openWorkflow(page, { ...EMPTY, name: "Next" });
  await expect(tools(page, "My tools")).toHaveText(["get_tide"]);
});

test("2,000 tools are drawn a few at a time, and found by search, the step list and the planner", async ({ page, mock }) => {
  const many = Array.from({ length: 1999 }, (_, index) => [`/things/${index}`, operation(`thing${index}`)]);
  const description = api("Large", { ...Object.fromEntries(many), "/invoices": operation("listInvoices") });
  await button(page, "Add tools").click();
  await dialog(page).locator("[type=file]").setInputFiles({ name: "large.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(description)) });
  await expect(rows(page)).toHaveCount(50, { timeout: 20_000 });
  await acceptTools(page, "Add 2000 tools");
  await expect(tools(page, "Large")).toHaveCount(80);
  await page.getByLabel("Search tools").fill("thing1998");
  await expect(tools(page, "Large")).toHaveText(["thing1998"]);
  const { x, y } = await onCanvas(page, 0.5, 0.15);
  await page.mouse.dblclick(x, y);
  await pick(page, "thing1500");
  await expect(node(page, "thing1500")).toBeVisible();

  const model = scriptModel(mock, planReply([{ name: "listInvoices", args: {} }]));
  await connectModel(page, mock.url);
  await planTask(page, "Show my invoices");
  await expect(node(page, "listInvoices")).toBeVisible();
  const shown = model.chats[0].messages[1].content.match(/Does \w+/g)!;
  expect(shown[0]).toBe("Does listInvoices");
  expect(shown.length).toBeLessThan(50);
  await page.getByLabel("Search tools").fill("");
  await expect(tools(page, "In this workflow")).toHaveText(["thing1500", "listInvoices"]);
});

test("the 1.9 MB Twilio description is imported in phases that the page shows", async ({ page }) => {
  test.skip(!existsSync(TWILIO), "../shared/data is absent");
  await button(page, "Add tools").click();
  const painted = await page.evaluateHandle(() => {
    const phases = new Set<string | undefined>();
    const look = () => {
      phases.add(document.querySelector(".import-progress")?.textContent);
      requestAnimationFrame(look);
    };
    look();
    return phases;
  });
  await dialog(page).locator("[type=file]").setInputFiles(TWILIO);
  await expect(rows(page)).toHaveCount(50, { timeout: 20_000 });
  expect(await painted.evaluate((phases) => [...phases])).toContain("Making tools of the description…");
  await dialog(page).getByRole("button", { name: /^Add \d{3} tools$/ }).click();
  await expect(page.locator(DECLARED)).toHaveCount(80);
});

test("the starter set loads on demand, under a sub-path, and plans a forecast", async ({ page, mock, staticHost }) => {
  const asked: URL[] = [];
  await page.route(/^https:/, (route) => {
    const url = new URL(route.request().url());
    asked.push(url);
    const json = url.pathname === "/v1/search" ? { results: [{ name: "Oslo", latitude: 59.9, longitude: 10.7 }] } : {};
    return route.fulfill({ json, headers: { "access-control-allow-origin": "*" } });
  });
  await openWorkflow(page, EMPTY, staticHost.url);
  for (const [name, label] of [["Open-Meteo", "Add 4 tools"], ["Frankfurter", "Add 2 tools"], ["Wikipedia", "Add 1 tool"]]) {
    await button(page, "Add tools").click();
    await page.getByRole("tab", { name: "Starter set" }).click();
    await button(page, `Choose tools of ${name}`).click();
    await acceptTools(page, label);
  }
  const at = (field: string) => `source: find_place.output.results[0].${field}`;
  scriptModel(mock, planReply([
    { name: "find_place", args: { name: "Oslo" } },
    { name: "get_daily_forecast", args: { latitude: at("latitude"), longitude: at("longitude") } },
    { name: "get_exchange_rate", args: { base: "EUR", quote: "NOK" } },
    { name: "search_wikipedia", args: { srsearch: "Oslo" } },
  ]));
  await connectModel(page, mock.url);
  await planTask(page, "Prepare my trip");
  await expect(page.getByText("Planned 4 steps.")).toBeVisible();
  await run(page);
  await expect.poll(() => asked.length).toBe(4);
  expect(Object.fromEntries(asked.map((url) => [url.host + url.pathname, Object.fromEntries(url.searchParams)]))).toMatchObject({
    "geocoding-api.open-meteo.com/v1/search": { name: "Oslo" },
    "api.open-meteo.com/v1/forecast": { latitude: "59.9", longitude: "10.7", timezone: "auto" },
    "api.frankfurter.dev/v2/rate/EUR/NOK": {},
    "en.wikipedia.org/w/api.php": { srsearch: "Oslo", origin: "*" },
  });
});
