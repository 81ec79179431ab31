// Triggers on the canvas, in the palette and in the inspector, and the events to build against.

import type { Page } from "@playwright/test";

import { button, drag, expectSelected, fields, isPainted, node, onCanvas, pick, port, shifted, title } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, exported, openWorkflow, test, type Workflow } from "./support/index.ts";
import { saved } from "./support/library.ts";
import { openAsOwner, test as owned } from "./support/owner.ts";
import { dialog, expectAccessible, goOn, status } from "./support/run.ts";

const offered = (page: Page, name: string) => page.getByRole("region", { name: "Triggers" }).locator(`[data-tool="${name}"]`);
const field = (page: Page, label: string) => page.locator(".inspector").getByLabel(label, { exact: true });
const choice = (page: Page, name: string) => page.locator(".inspector").getByRole("combobox", { name, exact: true });
const caught = (page: Page) => page.getByRole("region", { name: "Event", exact: true });

/** It gives back its input's `name`. */
const echo = (more: object): Workflow => ({
  planwire: 2,
  name: "New lead",
  steps: [{ name: "output_model", args: { name: "source: input_model.output.name" } }],
  ...more,
});

test.use({ timezoneId: "Europe/Berlin" });

test("triggers are added, moved and deleted as nodes, and a schedule shows its next times", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, name: "New lead", steps: [] });
  await offered(page, "Schedule").click();
  await expect(node(page, "trigger:0")).toContainText("Every weekday at 08:00");
  const [from, to] = [(await node(page, "trigger:0").boundingBox())!, (await node(page, "input_model").boundingBox())!];
  expect(await isPainted(page, { x: (from.x + from.width + to.x) / 2, y: from.y + from.height / 2 })).toBe(true);

  await choice(page, "Repeat").selectOption("Weekly");
  await choice(page, "On").selectOption("Friday");
  await field(page, "At").fill("17:30");
  await expect(field(page, "Cron line")).toHaveValue("30 17 * * FRI");
  await expect(field(page, "Next times").getByRole("listitem")).toHaveText(Array(5).fill(/^Fri .* 17:30 CES?T$/));
  await expectAccessible(page, ".inspector");
  await field(page, "Cron line").fill("61 * * * *");
  await expect(node(page, "trigger:0")).toHaveAttribute("data-problem", "danger");

  await drag(page, offered(page, "Webhook"), await onCanvas(page, 0.2, 0.2));
  await expect(field(page, "Address")).toHaveValue("/hooks/new-lead");
  await choice(page, "Verify the caller").selectOption("By Stripe's signature");
  await drag(page, title(page, "trigger:1"), await shifted(title(page, "trigger:1"), 60, 30));
  const both = await exported(page);
  expect(both.triggers).toEqual([
    { type: "schedule", cron: "61 * * * *", zone: "Europe/Berlin" },
    { type: "webhook", path: "new-lead", verify: { scheme: "stripe", secret: "WEBHOOK_SECRET" } },
  ]);

  await title(page, "input_model").click();
  await page.keyboard.press("[");
  await page.keyboard.press("[");
  await expectSelected(page, ["trigger:0"]);
  await page.keyboard.press("Delete");
  expect((await exported(page)).layout!["trigger:0"]).toEqual(both.layout!["trigger:1"]);
  await page.keyboard.press("ControlOrMeta+z");
  expect(await exported(page)).toEqual(both);
});

test("with no server, Listen says what to start, and a sample event still runs", async ({ page }) => {
  await openWorkflow(page, echo({ input_schema: fields({ name: { type: "string" } }, ["name"]) }));
  await page.keyboard.press("ControlOrMeta+k");
  await pick(page, "trigger form");
  await button(page, "Listen").click();
  await expect(page.locator(".inspector")).toContainText("Listening needs a server");
  await button(page, "Run with a sample event").click();
  await expect(dialog(page).getByLabel("name", { exact: true })).toHaveValue("Sample name");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
});

test("a ready-made poll brings its tool and types the input, and Listen takes a real item", async ({ page, mock }) => {
  mock.on("GET /leads", ({ query }) => ({ leads: [{ id: 7, name: `Ada of ${query.team}` }] }));
  const leads = { type: "array", items: fields({ id: { type: "integer" }, name: { type: "string" } }, ["id", "name"]) };
  const tool = {
    name: "list_leads",
    input_schema: fields({ team: { type: "string" } }, ["team"]),
    output_schema: fields({ leads }, ["leads"]),
    http: { method: "GET", url: `${mock.url}leads` },
    starts: [{ title: "New lead", trigger: { type: "poll", key: "id" } }],
  };
  await openWorkflow(page, echo({}));
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(JSON.stringify({ planwire: 1, name: "CRM", tools: [tool], steps: [] }));
  await button(page, "Import").click();
  await acceptTools(page, "Add 1 tool");
  await page.getByLabel("Search tools").fill("new lead");
  await offered(page, "CRM: New lead").click();
  await expect(port(page, "input_model", "out:id")).toBeAttached();

  await field(page, "team").fill("sales");
  await field(page, "Every").fill("5");
  await button(page, "Listen").click();
  await expect(dialog(page)).toContainText(new URL(mock.url).host);
  expect(mock.requests).toEqual([]);
  await dialog(page).getByRole("button", { name: "Listen" }).click();
  await expect(caught(page)).toContainText("Ada of sales");
  await expectAccessible(page, ".inspector");
  expect((await exported(page)).triggers).toEqual([
    { type: "poll", tool: "list_leads", key: "id", args: { team: "sales" }, every_ms: 300_000 },
  ]);
});

owned("Listen catches a webhook's event, which types the input, runs, and becomes a test case", async ({ page, server }) => {
  await openAsOwner(page, server);
  await openWorkflow(page, echo({ triggers: [{ type: "webhook", path: "lead", only: { action: "opened" } }] }));
  await title(page, "trigger:0").click();
  await button(page, "Listen").click();
  const address = await field(page, "Send a POST to").inputValue();
  expect(address).toBe(`${server.url}hooks/lead`);
  const send = async (action: string) => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ action, name: "Ada" }) };
    await expect.poll(async () => (await fetch(address, request)).status).not.toBe(404);
  };
  await send("closed");
  await expect(page.locator(".inspector")).toContainText("A request came, and was not taken");
  await send("opened");
  await button(page, "Type the input by it").click();
  await expect(port(page, "input_model", "out:action")).toBeAttached();

  await saved(page);
  await page.reload();
  await title(page, "trigger:0").click();
  await button(page, "Run with it").click();
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  await button(page, "Keep as a test case").click();
  const input = { action: "opened", name: "Ada" };
  expect((await exported(page)).tests).toEqual([{ name: "Webhook event", input, expect: { name: "Ada" } }]);

  await button(page, "Listen").click();
  await button(page, "Stop listening").click();
  await expect.poll(async () => (await fetch(address, { method: "POST" })).status).toBe(404);
});
