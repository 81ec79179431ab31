// A rename or a delete reaches everything that names the thing, and a fix does no harm.

import { readFileSync } from "node:fs";
import path from "node:path";

import type { Locator, Page } from "@playwright/test";

import { button, fields, node, title } from "./support/canvas.ts";
import { example, expect, exported, exportedText, openWorkflow, ROOT, test, type Workflow } from "./support/index.ts";
import { saved } from "./support/library.ts";
import { callReply, connectModel, offeredTools, scriptModel, type Chat } from "./support/model-server.ts";
import { dialog, goOn, header } from "./support/run.ts";
import { expectCode, openText, rewrite, textField, textStatus } from "./support/text.ts";

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const chat = (page: Page) => page.getByRole("tabpanel", { name: "Chat" });
const said = (request: Chat) => request.messages.filter(({ role }) => role === "user").map(({ content }) => content);
const helpDesk = (): Workflow => JSON.parse(readFileSync(path.join(ROOT, "crates/engine/tests/fixtures/help-desk.json"), "utf8"));
const text = { type: "string" };

async function show(page: Page, name: string): Promise<Locator> {
  const tab = page.getByRole("tab", { name });
  if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
  return page.getByRole("tabpanel", { name });
}

async function select(page: Page, id: string): Promise<void> {
  await title(page, id).click();
  await expect(inspector(page)).toBeVisible();
}

async function enter(field: Locator, name: string): Promise<void> {
  await field.fill(name);
  await field.press("Enter");
}

const renameField = (within: Locator, old: string, name: string) =>
  enter(within.getByRole("group", { name: old, exact: true }).getByLabel("Field name"), name);

async function send(page: Page, message: string): Promise<void> {
  await show(page, "Chat");
  await expect(chat(page).getByRole("button", { name: "Send", exact: true })).toBeVisible();
  await enter(chat(page).getByLabel("Message", { exact: true }), message);
}

/** Two numbered reads, and a mail that reads them in every way. */
function weather(): Workflow {
  const sky = "source: get_weather_2.output.sky";
  return {
    planwire: 1,
    tools: [
      { name: "get_weather", read_only: true, input_schema: fields({ city: text }, ["city"]), output_schema: fields({ sky: text }, ["sky"]) },
      { name: "mail", input_schema: fields({ to: text, body: text, note: text }, ["to"]) },
    ],
    steps: [
      { name: "get_weather", args: { city: "Berlin" } },
      { id: "get_weather_2", name: "get_weather", args: { city: "Paris" } },
      { name: "mail", args: { to: "source: get_weather.output.sky", body: sky, note: sky }, when: { left: sky, op: "==", right: "Rainy" } },
      { name: "output_model", args: { paris: sky } },
    ],
    layout: { input_model: [0, 0], get_weather: [0, 120], get_weather_2: [0, 280], mail: [300, 40], output_model: [300, 320] },
  };
}

test("a chat goes on through renames of its agents, step and inputs, an undo and a reload", async ({ page, mock }) => {
  const model = scriptModel(
    mock,
    callReply("update_state", { key: "topic", value: "teapots" }),
    callReply("handoff", { to: "orders" }),
    { text: "Noted." },
    { text: "Second." },
    callReply("note", {}),
    { text: "Third." },
    { text: "Fourth." },
  );
  const input = fields({ message: text, customer: { ...text, default: "ada" } }, ["message", "customer"]);
  await page.goto("./");
  await connectModel(page, mock.url);
  await openWorkflow(page, {
    planwire: 1,
    input_schema: input,
    tools: [
      { name: "triage", input_schema: input, agent: { handoff: ["orders"], state: { topic: "" } } },
      { name: "orders", agent: { tools: [{ name: "note", approve: true }] } },
      { name: "note", http: { method: "POST", url: `${mock.url}note` } },
    ],
    steps: [{ id: "desk", name: "triage", args: { message: "source: input_model.output.message", customer: "source: input_model.output.customer" } }],
  });
  await send(page, "One");
  await dialog(page).getByLabel("customer", { exact: true }).fill("ben");
  await goOn(page);
  await expect(chat(page)).toContainText("Noted.");
  const expectRemembered = (messages: number) => {
    const request = model.chats.at(-1)!;
    expect(said(request)).toHaveLength(messages);
    expect(said(request).at(-1)).toContain('"ben"');
    expect(offeredTools(request)).toContain("note");
    expect(request.messages[0].content).toContain("teapots");
  };

  await select(page, "desk");
  await enter(inspector(page).getByLabel("Step id"), "counter");
  await button(page, "Edit the agent orders").click();
  await enter(dialog(page).getByLabel("Agent name"), "refunds");
  await button(page, "Done").click();
  await select(page, "input_model");
  await renameField(inspector(page), "customer", "user");
  await renameField(inspector(page), "message", "words");
  await saved(page);
  await page.reload();
  await send(page, "Two");
  await expect(chat(page)).toContainText("Second.");
  expectRemembered(2);

  // This rename is made while a turn waits, and taken back after it.
  await send(page, "Three");
  await expect(chat(page).getByRole("button", { name: "Approve" })).toBeVisible();
  await select(page, "counter");
  await enter(inspector(page).getByLabel("Step id"), "window");
  await chat(page).getByRole("button", { name: "Approve" }).click();
  await expect(chat(page).getByRole("button", { name: "Send", exact: true })).toBeVisible();
  await header(page, "Undo").click();
  await expect(node(page, "counter")).toBeVisible();
  await send(page, "Four");
  await expect(chat(page)).toContainText("Fourth.");
  expectRemembered(4);

  await header(page, "Run").click();
  await expect(dialog(page).getByLabel("user", { exact: true })).toHaveValue("ben");
});

test("a tool's argument and result field follow from its form, in one undo step", async ({ page }) => {
  await openWorkflow(page, helpDesk());
  const before = await exportedText(page);
  await page.locator("[data-tool=orders]").hover();
  await button(page, "Edit the tool orders").click();
  await dialog(page).getByLabel("Argument name").first().fill("page");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("page is listed twice");
  await dialog(page).getByLabel("Argument name").first().fill("client");
  await dialog(page).getByLabel("Result field name").fill("found");
  await dialog(page).getByLabel("Name", { exact: true }).fill("purchases");
  await button(page, "Save").click();
  const { tools, steps } = await exported(page);
  expect(tools![0]).toMatchObject({ http: { url: "https://api.test/orders/{client}" }, paging: { items: "found" }, input_schema: { required: ["client"] } });
  expect(tools![3]).toMatchObject({ agent: { tools: ["count", { name: "purchases", fixed: { client: "source: input_model.output.customer" } }] } });
  expect(steps[3].args).toMatchObject({ list: "source: all.output.found" });
  await expect(await show(page, "Problems")).toContainText("No problems");
  await header(page, "Undo").click();
  expect(await exportedText(page)).toBe(before);
});

test("conditions and test cases follow options, steps, inputs and outputs", async ({ page }) => {
  const choice = (...options: string[]) => ({ ...text, enum: options });
  await openWorkflow(page, {
    planwire: 1,
    input_schema: fields({ speed: choice("fast", "slow") }, ["speed"]),
    output_schema: fields({ price: text }, ["price"]),
    steps: [
      { id: "size", name: "ask", args: { question: "Size?", schema: choice("s", "m") }, when: { left: "source: input_model.output.speed", op: "==", right: "fast" } },
      { id: "cost", name: "set", args: { price: "9" }, when: { left: "source: size.output", op: "==", right: "m" } },
      { name: "output_model", args: { price: '{source: cost.output.price ?? "0"}' } },
    ],
    tests: [{ name: "Fast", input: { speed: "fast" }, answers: { size: "m" }, expect: { price: "9" } }],
    layout: { input_model: [0, 0], size: [300, 0], cost: [0, 220], output_model: [300, 220] },
  });
  await select(page, "input_model");
  await enter(inspector(page).getByLabel("Option", { exact: true }).first(), "slow");
  await expect(inspector(page)).toContainText("There is an option slow already.");
  await enter(inspector(page).getByLabel("Option", { exact: true }).first(), "express");
  await renameField(inspector(page), "speed", "shipping");
  await select(page, "size");
  // On its way the typing passes an empty name and the other option.
  await inspector(page).getByLabel("enum[1]", { exact: true }).clear();
  await page.keyboard.type("s");
  await expect(inspector(page)).toContainText("There is an option s already.");
  await page.keyboard.type("uper");
  await enter(inspector(page).getByLabel("Step id"), "fit");
  await select(page, "output_model");
  await renameField(inspector(page), "price", "total");
  const { tests, steps } = await exported(page);
  expect(tests).toEqual([{ name: "Fast", input: { shipping: "express" }, answers: { fit: "super" }, expect: { total: "9" } }]);
  expect(steps[0]).toMatchObject({ args: { schema: choice("s", "super") }, when: { right: "express" } });
  await show(page, "Tests");
  await button(page, "Run tests").click();
  await expect(page.getByText("1 of 1 case passed")).toBeVisible();
});

test("a workflow tool's callers follow what is renamed inside it", async ({ page }) => {
  const desk = helpDesk();
  const asked = { id: "asked", name: "confirm", args: { what: "refund" } };
  const result = { name: "output_model", args: { sure: "source: asked.output.sure" } };
  await openWorkflow(page, { planwire: 1, tools: desk.tools, steps: [asked, result], tests: [{ answers: { "asked/sure": "yes" }, expect: { sure: "yes" } }] });
  await select(page, "asked");
  await button(page, "Open its steps").click();
  await select(page, "input_model");
  await enter(inspector(page).getByLabel("Option", { exact: true }).first(), "return");
  await renameField(inspector(page), "what", "topic");
  await select(page, "sure");
  await enter(inspector(page).getByLabel("Step id"), "certain");
  expect(await exported(page)).toMatchObject({
    steps: [{ args: { topic: "return" } }, { args: { sure: "source: asked.output.certain" } }],
    tests: [{ answers: { "asked/certain": "yes" } }],
  });
});

test("a step that is renamed in Text has a fix that renames its readers", async ({ page }) => {
  await openWorkflow(page, weather());
  await openText(page);
  await rewrite(textField(page), "get_weather_2 =", "paris =");
  await expect(textStatus(page)).toContainText("Not applied");
  await expect(textStatus(page)).not.toContainText("Did you mean");
  await button(page, "Rename get_weather_2 to paris where it is read").click();
  await expect(textStatus(page)).toContainText("Changes apply");
  await expectCode(textField(page), /body=paris\.sky/);
  expect(await exportedText(page)).not.toContain("get_weather_2");
  expect((await exported(page)).steps[2]).toMatchObject({ when: { left: "source: paris.output.sky" } });
});

test("an agent's dialog stays open on a name that is taken", async ({ page }) => {
  await openWorkflow(page, example("support-desk"));
  await page.locator("[data-tool=triage]").hover();
  await button(page, "Edit the tool triage").click();
  const name = dialog(page).getByLabel("Agent name");
  await name.fill("orders");
  await button(page, "Done").click();
  await button(page, "Done").click();
  await expect(dialog(page)).toContainText("There is a tool orders already.");
  await expect(name).toBeFocused();
  await name.fill("front");
  await button(page, "Done").click();
  await expect(dialog(page)).toBeHidden();
  expect((await exported(page)).steps[0].name).toBe("front");
});

test("a deleted step's readers are marked, and no fix drops a guard or guesses", async ({ page }) => {
  await openWorkflow(page, weather());
  await select(page, "get_weather_2");
  await button(page, "Delete step").click();
  await saved(page);
  await page.reload();
  const problems = await show(page, "Problems");
  const marked = problems.getByRole("listitem").filter({ hasText: "get_weather_2 has been deleted" });
  await expect(marked).toHaveText([/body of mail/, /note of mail/, /when.left of mail/, /paris of/]);
  await expect(problems.locator(".fixes button")).toHaveText(["Remove the wire", "Remove the wire"]);
  await button(page, "Remove the wire").first().dblclick();
  await expect(marked).toHaveCount(3);
  const { args, when } = (await exported(page)).steps[1];
  expect([args, when]).toEqual([{ to: "source: get_weather.output.sky", note: "source: get_weather_2.output.sky" }, weather().steps[2].when]);
});

test("pasting a cut step heals its readers", async ({ page }) => {
  await openWorkflow(page, weather());
  await select(page, "get_weather_2");
  await page.keyboard.press("ControlOrMeta+x");
  const problems = await show(page, "Problems");
  await expect(problems.getByRole("listitem")).toHaveCount(4);
  await select(page, "get_weather");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(problems).toContainText("No problems");
  const healed = await exported(page);
  expect(healed.steps).toEqual(expect.arrayContaining(weather().steps));
  expect(healed.deleted).toBeUndefined();
});

test("a warning that stays names the step whose Python still spells a renamed field", async ({ page }) => {
  await page.clock.install();
  const args = { row: "source: input_model.output" };
  await openWorkflow(page, {
    planwire: 2,
    input_schema: fields({ pw: text, user: text }, ["pw", "user"]),
    steps: [{ id: "strip", name: "python:lines", code: 'safe = {k: v for k, v in row.items() if k != "pw"}', args }],
  });
  // The parser has come by the time that the text shows.
  await openText(page);
  await expectCode(textField(page), /"pw"/);
  await select(page, "input_model");
  const warning = page.locator(".notice", { hasText: "still spells" });
  await renameField(inspector(page), "user", "login");
  await expect(inspector(page).getByRole("group", { name: "login", exact: true })).toBeVisible();
  await expect(warning).toHaveCount(0);
  await renameField(inspector(page), "pw", "password");
  await expect(warning).toContainText("Python of strip still spells pw");
  await page.clock.fastForward(60_000);
  await warning.getByRole("button", { name: "Dismiss" }).click();
  await expect(warning).toHaveCount(0);
});

test("grouping a step takes a test case's answer along", async ({ page }) => {
  const tests = [{ name: "One", input: {}, expect: {}, answers: { q: "yes" } }];
  await openWorkflow(page, { planwire: 1, steps: [{ id: "q", name: "ask", args: { question: "Well?" } }], tests });
  await select(page, "q");
  await page.keyboard.press("g");
  await expect(node(page, "grouped")).toBeVisible();
  expect(await exported(page)).toMatchObject({ tests: [{ answers: { "grouped/q": "yes" } }] });
});
