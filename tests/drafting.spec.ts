// Drafts made with no model, blanks, auto-wire, and the planner's settings and notes.

import type { Page } from "@playwright/test";

import { button, fields, node, pick, title } from "./support/canvas.ts";
import { example, expect, exported, openWorkflow, test, type Workflow } from "./support/index.ts";
import { chooseServer, connectModel, MODELS, openModelDialog, planReply, planTask, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header } from "./support/run.ts";

const BERLIN = "Query the database for birds and get the weather for Berlin, then send an email there";
const LABEL = "Draft made without a model.";
const WEATHER = { name: "get_weather", args: { city: "Berlin" } };

const taskBox = (page: Page) => page.locator(".task-box");
const attempt = (page: Page) => page.getByRole("group", { name: "Chosen attempt" });
const group = (page: Page, name: string) => dialog(page).getByRole("group", { name, exact: true });
const withSteps = (steps: Workflow["steps"]): Workflow => ({ planwire: 1, tools: example().tools, steps });

async function firstVisit(page: Page): Promise<void> {
  await page.goto("./");
  await expect(page.locator("[data-tool=get_weather]")).toBeVisible();
}

for (const [task, city] of [
  [example().task as string, "Lisbon"],
  [BERLIN, "Berlin"],
] as const) {
  test(`a first visit with no model gets from a sentence to an email to ${city}`, async ({ page }) => {
    const outbox = async () => (await (await page.request.get("samples/outbox")).json()).emails;
    const before = (await outbox()).length;
    await firstVisit(page);
    await planTask(page, task);
    await expect(taskBox(page)).toContainText(LABEL);
    await expect(node(page, "send_report_email")).toBeVisible();
    const blanks = await page.locator(".node").getByText("blank", { exact: true }).count();
    await header(page, "Run").click();
    if (blanks > 0) {
      await expect(dialog(page).getByRole("textbox")).toHaveCount(blanks);
      for (const blank of await dialog(page).getByRole("textbox").all()) {
        await expect(blank).toHaveAccessibleName("city");
        await blank.fill(city);
      }
      await goOn(page);
    }
    await expect(node(page, "send_report_email")).toHaveAttribute("data-state", "done");
    const sent = (await outbox()).slice(before);
    expect(sent).toMatchObject([{ city }]);
    const { condition } = await (await page.request.get(`samples/weather?city=${city}`)).json();
    expect(JSON.stringify(sent[0].information)).toMatch(/bird/i);
    expect(JSON.stringify(sent[0].information)).toContain(condition);
  });
}

test("the label names what matched no tool, and lasts until a model plans or it is dismissed", async ({ page, mock }) => {
  await firstVisit(page);
  await planTask(page, "Juggle flaming torches");
  await expect(taskBox(page).getByRole("alert")).toContainText("Not possible with these tools");
  await expect(button(page, "Undo")).toBeDisabled();

  await planTask(page, "Get the weather for Berlin, then juggle flaming torches");
  await expect(taskBox(page)).toContainText(/No tool matched “.*juggle flaming torches”/);
  await button(page, "Dismiss the draft label").click();
  await expect(page.getByText(LABEL)).toBeHidden();
  await button(page, "Undo").click();
  expect((await exported(page)).draft).toEqual({ unmatched: [expect.stringContaining("juggle")] });

  scriptModel(mock, planReply([WEATHER]));
  await button(page, "Use a model").click();
  await chooseServer(page, mock.url);
  await dialog(page).getByLabel("Model", { exact: true }).fill(MODELS[0]);
  await button(page, "Connect").click();
  await expect(page.getByText("Planned 1 step.")).toBeVisible();
  await expect(page.getByText(LABEL)).toBeHidden();

  await openModelDialog(page);
  await dialog(page).getByLabel("Provider").selectOption("No model");
  await button(page, "Save").click();
  await planTask(page, BERLIN);
  await expect(page.getByText(LABEL)).toBeVisible();
  expect(mock.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});

for (const model of [undefined, "llama3.2:3b"]) {
  test(`a draft by ${model ?? "no model"} names the condition that it drops, and its write waits for approval`, async ({ page, mock }) => {
    await firstVisit(page);
    if (model) {
      scriptModel(mock, { text: '{"city": "Berlin"}' });
      const settings = JSON.stringify({ provider: "ollama", url: mock.url, model });
      await page.evaluate((settings) => localStorage.setItem("planwire.model", settings), settings);
      await firstVisit(page);
    }
    await planTask(page, "Get the weather in Berlin and email a report only if it is raining");
    await expect(taskBox(page)).toContainText(/Draft made .* unfinished.*“only if it is raining”/);
    await expect(page.getByText(/Planned \d/)).toBeHidden();
    await expectAccessible(page, ".task-box");
    expect((await exported(page)).steps.map(({ name, approve }) => [name, approve])).toEqual([
      ["get_weather", undefined],
      ["send_report_email", true],
    ]);
  });
}

test("Run asks for blanks by type, refuses bad ones, and keeps them as one undo step", async ({ page, mock }) => {
  mock.on("POST /order", () => ({}));
  const properties = { item: { type: "string" }, count: { type: "integer", minimum: 1 }, size: { enum: ["small", "large"] }, note: { type: "string" } };
  const tools = [{ name: "order", input_schema: fields(properties, ["item", "count", "size"]), http: { method: "POST", url: `${mock.url}order` } }];
  const steps = [
    { id: "a", name: "order", args: { item: "tea" } },
    { id: "b", name: "order", args: { count: 1, size: "small" }, after: ["a"] },
  ];
  await openWorkflow(page, { planwire: 1, tools, steps });
  await expect(node(page, "a").getByText("blank", { exact: true })).toHaveCount(2);
  await header(page, "Run").click();
  await expect(dialog(page).locator("[data-field]")).toHaveCount(3);
  await group(page, "a").getByLabel("count", { exact: true }).fill("0");
  await group(page, "a").getByLabel("size", { exact: true }).selectOption("large");
  await goOn(page);
  await expect(dialog(page).getByRole("alert")).toContainText([/count of a/, /item of b/]);
  await expectAccessible(page, "dialog");
  await group(page, "a").getByLabel("count", { exact: true }).fill("3");
  await group(page, "b").getByLabel("item", { exact: true }).fill("cake");
  await goOn(page);

  await expect(dialog(page)).toContainText("Review before running");
  expect(mock.requests).toEqual([]);
  await goOn(page);
  await expect(node(page, "b")).toHaveAttribute("data-state", "done");
  expect(mock.requests.filter(({ method }) => method === "POST").map(({ body }) => JSON.parse(body))).toEqual([
    { item: "tea", count: 3, size: "large" },
    { item: "cake", count: 1, size: "small" },
  ]);
  await button(page, "Undo").click();
  await expect(button(page, "Undo")).toBeDisabled();
  expect((await exported(page)).steps).toEqual(steps);
});

test("auto-wire serves a step, a selection or all, each as one undo step", async ({ page }) => {
  const id = fields({ customer_id: { type: "integer" } }, ["customer_id"]);
  const tools = [{ name: "find_customer", output_schema: id }, { name: "bill", input_schema: id }];
  const ids = ["a", "b", "c"];
  await openWorkflow(page, { planwire: 1, tools, steps: [{ name: "find_customer" }, ...ids.map((id) => ({ id, name: "bill" }))] });
  const wired = async () =>
    (await exported(page)).steps.filter(({ args }) => args?.customer_id === "source: find_customer.output.customer_id").map(({ id }) => id);

  await title(page, "a").click();
  await button(page, "Auto-wire").click();
  await expect(page.getByText("Wired a.customer_id from find_customer.output.customer_id.")).toBeVisible();
  await button(page, "Auto-wire").click();
  await expect(page.getByText("Found nothing to wire")).toBeVisible();
  expect(await wired()).toEqual(["a"]);
  await button(page, "Undo").click();

  await title(page, "b").click({ modifiers: ["Shift"] });
  await button(page, "Auto-wire").click();
  expect(await wired()).toEqual(["a", "b"]);
  await button(page, "Undo").click();

  await page.keyboard.press("ControlOrMeta+k");
  await pick(page, "Auto-wire all");
  expect(await wired()).toEqual(ids);
  await button(page, "Undo").click();
  await expect(button(page, "Undo")).toBeDisabled();
});

test("an older stored connection plans in calls, and the settings change that and last", async ({ page, mock }) => {
  const model = scriptModel(mock, { text: 'w = get_weather(city="Berlin")' });
  const others = Array.from({ length: 309 }, (_, index) => ({ name: `tool_${index}`, description: "Keeps the weather archive in order. ".repeat(12) }));
  await openWorkflow(page, { ...withSteps([]), tools: [...example().tools!, ...others] });
  const older = JSON.stringify({ provider: "ollama", url: mock.url, model: MODELS[0] });
  await page.evaluate((older) => localStorage.setItem("planwire.model", older), older);
  await page.reload();
  await expect(node(page, "input_model").or(page.locator("[data-tool=get_weather]")).first()).toBeVisible();
  await page.getByRole("tab", { name: "Planner" }).click();
  await planTask(page, "Get the weather for Berlin");
  await expect(attempt(page)).toContainText(/\d\d of 312 tools shown.*get_weather/);
  await expect(node(page, "w")).toBeVisible();
  expect(model.chats[0].format).toBeUndefined();

  await openModelDialog(page);
  await page.getByText("How it plans").click();
  await page.getByLabel("Replies as").selectOption("json");
  await page.getByLabel("Context size").fill("2500");
  await expectAccessible(page, "dialog");
  await button(page, "Save").click();
  await page.reload();
  await expect(node(page, "w")).toBeVisible();
  await planTask(page, "Get the weather for Berlin");
  await expect(page.getByText("Planned 1 step.")).toBeVisible();
  expect(model.chats[1].format).toMatchObject({ type: "object" });
  const sizes = model.chats.map(({ messages }) => messages.map(({ content }) => content).join("").length);
  expect(sizes[0]).toBeGreaterThan(3 * 2500);
  expect(sizes[1]).toBeLessThan(3 * 2500);
});

test("lookups need leave and a reviewed workflow, and the panel lists them with the fixes", async ({ page, mock }) => {
  const lookup = { text: 'w = get_weather(city="Berlin")\nshow()' };
  const slip = { text: 'w = get_weather(city="Berlin")\nquery_database(topic=w.conditions)' };
  const model = scriptModel(mock, lookup, slip, lookup, slip, lookup, slip);
  const calls: string[] = [];
  page.on("request", (request) => request.url().includes("samples/weather") && calls.push(request.url()));
  // Each task differs, or its saved plan would be reused.
  const planAgain = async (chats: number) => {
    await planTask(page, `Look up Berlin's weather in the database, take ${chats}`);
    await expect.poll(() => model.chats.length).toBe(chats);
    await expect(button(page, "Plan")).toBeVisible();
  };
  await firstVisit(page);
  await connectModel(page, mock.url);
  await planAgain(2);
  expect(calls).toEqual([]);

  await openModelDialog(page);
  await page.getByText("How it plans").click();
  await page.getByLabel("Let the model call read-only tools").check();
  await button(page, "Save").click();
  await planAgain(4);
  await expect(page.getByText("Planned 2 steps. ")).toBeVisible();
  expect(calls).toHaveLength(1);
  expect(model.chats[3].messages.at(-1)?.content).toContain("21.5");
  await page.getByRole("tab", { name: "Planner" }).click();
  await expect(button(page, "Attempt 1 lookup")).toBeVisible();
  await expect(attempt(page)).toContainText(/Looked up .*get_weather.*21\.5.*Fixed without the model: .*conditions/s);

  await openWorkflow(page, withSteps([WEATHER]));
  await planAgain(6);
  expect(calls).toHaveLength(1);
});

test("a task that the tools cannot do says what is missing, and changes nothing", async ({ page, mock }) => {
  const model = scriptModel(mock, { text: 'impossible(missing="a tool that books flights")' });
  await openWorkflow(page, withSteps([WEATHER]));
  await connectModel(page, mock.url);
  await planTask(page, "Book a flight to Oslo");
  await expect(taskBox(page).getByRole("alert")).toContainText("Not possible with these tools. Missing: a tool that books flights.");
  expect(model.chats).toHaveLength(1);
  await expect(button(page, "Undo")).toBeDisabled();
  await taskBox(page).getByRole("button", { name: "Add tools" }).click();
  await expect(dialog(page)).toHaveAccessibleName("Add tools");
});

test("a model that is asked only for values fills a draft's blanks, and the page says who made what", async ({ page, mock }) => {
  const model = scriptModel(mock, { text: '{"city": "lisbon"}' });
  await firstVisit(page);
  await connectModel(page, mock.url);
  await openModelDialog(page);
  await page.getByText("How it plans").click();
  await page.getByLabel("Replies as").selectOption("values");
  await button(page, "Save").click();
  await planTask(page, "lisbon, please: get the weather");
  await expect(page.getByText("the model only found values")).toBeVisible();
  await expect(node(page, "get_weather")).toContainText("lisbon");
  expect(model.chats).toHaveLength(1);
  expect(model.chats[0].messages.at(-1)?.content).toContain("Values:\ncity (string)");
});
