// Planning in the page, against a scripted model.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { title } from "./support/canvas.ts";
import { example, expect, exported, fragment, openWorkflow, savedWorkflows, serveMock, test, type Workflow } from "./support/index.ts";
import {
  chooseServer,
  connectModel,
  MODELS,
  openModelDialog,
  planReply,
  planTask,
  PROVIDERS,
  scriptModel,
} from "./support/model-server.ts";

const TASK = "Get the weather for Berlin, then send an email there";
const WEATHER = { name: "get_weather", args: { city: "Berlin" } };
const email = (content: string) => ({ name: "send_report_email", args: { city: "Berlin", information: [{ content }] } });
const GOOD = [WEATHER, email("source: get_weather.output.condition")];
const FAULTY = [WEATHER, email("source: get_weather.output.forecast")];
const BEFORE = [{ name: "query_database", args: { topic: "owls" } }];
const NEVER = new Promise(() => {});

/** The sample tools, and one step that planning must not lose. */
const start = (): Workflow => ({ planwire: 1, tools: example().tools, steps: BEFORE });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const failure = (page: Page) => page.locator(".task-box").getByRole("alert");
const stored = (page: Page) => page.evaluate(() => JSON.stringify({ ...localStorage }));

async function expectUnchanged(page: Page): Promise<void> {
  await expect(button(page, "Plan")).toBeVisible();
  expect((await exported(page)).steps).toEqual(BEFORE);
}

test.beforeEach(({ page }) => openWorkflow(page, start()));

for (const provider of PROVIDERS) {
  test(`${provider}: a listed model plans in one call, and is one undo step`, async ({ page, mock }) => {
    const model = scriptModel(mock, planReply(GOOD));
    await openModelDialog(page);
    await chooseServer(page, mock.url, provider);
    expect(mock.requests).toEqual([]);
    await button(page, "List models").click();
    await button(page, MODELS[1]).click();
    await button(page, "Connect").click();
    await openWorkflow(page, { ...start(), steps: [] });
    await expect(page.locator("[data-step=query_database]")).toBeHidden();
    await page.getByLabel("Task").fill(TASK);
    await page.keyboard.press("Enter");

    await expect(page.getByText("Planned 2 steps.")).toBeVisible();
    expect(await exported(page)).toMatchObject({ name: TASK, task: TASK, steps: GOOD });
    expect(model.chats).toMatchObject([{ model: MODELS[1], stream: true }]);
    await button(page, "Undo").click();
    await expect(button(page, "Undo")).toBeDisabled();
    expect((await exported(page)).steps).toEqual([]);
  });

  test(`${provider}: a faulty plan is repaired, and each attempt can be read`, async ({ page, mock }) => {
    const model = scriptModel(mock, planReply(FAULTY), planReply(GOOD));
    await connectModel(page, mock.url, provider);
    await planTask(page, TASK);
    await expect(page.getByText("Planned 2 steps after 1 repair.")).toBeVisible();
    expect(model.chats[1].messages.at(-1)?.content).toContain("forecast");
    expect((await exported(page)).steps).toEqual(GOOD);

    await page.getByRole("tab", { name: "Planner" }).click();
    const panel = page.getByRole("tabpanel");
    await expect(panel.getByText(planReply(GOOD).text)).toBeVisible();
    await panel.getByRole("button", { name: "Attempt 1 1 error" }).click();
    await expect(panel.getByRole("alert")).toContainText("forecast");
    await expect(panel).toContainText("321 tokens in, 45 out");
    await panel.getByText("Prompt", { exact: true }).click();
    await expect(panel.getByText(`Task: ${TASK}`)).toBeVisible();
  });

  test(`${provider}: the reply streams, and Stop hangs up`, async ({ page, mock }) => {
    const model = scriptModel(mock, { ...planReply(GOOD), hold: NEVER });
    await connectModel(page, mock.url, provider);
    await planTask(page, TASK);
    await expect(page.locator(".task-box")).toContainText("get_weather");
    await button(page, "Stop").click();
    await expect.poll(() => model.aborted).toBe(1);
    await expectUnchanged(page);
    await expect(page.getByLabel("Task")).toHaveValue(TASK);
  });

  for (const [kind, reply, words] of [
    ["cut off", { text: planReply(GOOD).text.slice(0, 80), end: "length" }, "cut off at the length limit"],
    ["that just ends", { text: planReply(GOOD).text.slice(0, 80), end: "abrupt" }, "cut off before its end"],
    ["of nonsense", { text: "<img src=x> Birds are lovely." }, "no list of steps"],
  ] as const) {
    test(`${provider}: a reply ${kind} is named and changes nothing`, async ({ page, mock }) => {
      scriptModel(mock, reply);
      await connectModel(page, mock.url, provider);
      await planTask(page, TASK);
      await expect(failure(page)).toContainText(words);
      await button(page, "See attempts").click();
      await expect(page.getByRole("tabpanel").getByText(reply.text, { exact: true }).first()).toBeVisible();
      await expectUnchanged(page);
    });
  }
}

test("what the model says beside its plan stays until it is dismissed", async ({ page, mock }) => {
  const said = "No tool can send a text message.";
  scriptModel(mock, { text: `get_weather(city="Berlin")\n${said}` });
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect(page.getByText("Planned 1 step.")).toBeVisible();
  await expect(page.getByText("Planned 1 step.")).toBeHidden({ timeout: 10_000 });
  await expect(page.locator(".task-box")).toContainText(said);
  await button(page, "Dismiss the remarks").click();
  await expect(page.locator(".task-box")).not.toContainText(said);
});

test("the time so far shows while the server hangs, and Escape stops planning from the button too", async ({ page, mock }) => {
  mock.on("POST /api/chat", () => NEVER);
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect(page.locator(".task-box")).toContainText(/Waiting for the model\s*2 s/);
  await expect(button(page, "Stop")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("timer")).toBeHidden();
});

for (const [way, hasModel] of [["Plan", true], ["Plan", false], ["Enter", false]] as const) {
  test(`a new task by ${way}, with ${hasModel ? "a" : "no"} model, leaves the open workflow as it is`, async ({ page, mock }) => {
    scriptModel(mock, planReply(GOOD));
    if (hasModel) await connectModel(page, mock.url);
    await page.getByLabel("Task", { exact: true }).fill(TASK);
    await (way === "Enter" ? page.keyboard.press("Enter") : button(page, "Plan").click());
    await expect(page.getByText("This is a new workflow.")).toBeVisible();
    await expect(page.locator("[data-step=get_weather]")).toBeVisible();
    await expect(page.getByLabel("Task", { exact: true })).toHaveValue(TASK);
    await expect.poll(() => savedWorkflows(page)).toHaveLength(2);
    await button(page, "Go back").click();
    await expect(page.locator("[data-step=query_database]")).toBeVisible();
    await expectUnchanged(page);
    expect(await savedWorkflows(page)).toHaveLength(2);
  });
}

test("the same task is planned again in place only while nobody has edited its plan", async ({ page, mock }) => {
  const model = scriptModel(mock, planReply(GOOD), planReply([WEATHER]), planReply(GOOD));
  const [weather, mail] = ["get_weather", "send_report_email"].map((id) => page.locator(`[data-step=${id}]`));
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect(mail).toBeVisible();
  await page.getByLabel("Task", { exact: true }).press("Enter");
  await expect(failure(page)).toContainText("Type what to change");
  expect(model.chats).toHaveLength(1);
  await planTask(page, TASK);
  await expect(mail).toBeHidden();
  await expect.poll(() => savedWorkflows(page)).toHaveLength(2);

  await title(page, "get_weather").click();
  await page.getByRole("complementary", { name: "Inspector" }).getByLabel("city", { exact: true }).fill("Tokyo");
  await planTask(page, TASK);
  await expect(mail).toBeVisible();
  await button(page, "Go back").last().click();
  await expect(weather).toContainText("Tokyo");
});

test("a plan that stays broken opens as a draft with its problems", async ({ page, mock }) => {
  const model = scriptModel(mock, planReply(FAULTY));
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect(page.getByText("still has errors after 5 repairs")).toBeVisible();
  await expect(page.getByRole("tab", { name: /Problems.*1 error/ })).toHaveAttribute("aria-selected", "true");
  expect(model.chats).toHaveLength(6);
  expect((await exported(page)).steps).toEqual(FAULTY);
});

test("a server that fails during a repair offers the draft, and does not impose it", async ({ page, mock }) => {
  let fail = () => {};
  const model = scriptModel(mock, { ...planReply(FAULTY), hold: new Promise<void>((resolve) => (fail = resolve)) });
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect.poll(() => model.chats.length).toBe(1);
  mock.on("POST /api/chat", () => ({ error: "out of memory" }));
  fail();
  await expect(failure(page)).toContainText("out of memory");
  await expectUnchanged(page);
  await button(page, "Open the draft").click();
  expect((await exported(page)).steps).toEqual(FAULTY);
});

test("a plan never lands on a workflow that was opened meanwhile", async ({ page, mock }) => {
  const model = scriptModel(mock, { ...planReply(GOOD), hold: NEVER });
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect(page.locator(".task-box")).toContainText("get_weather");
  await page.evaluate((hash) => (location.hash = hash), fragment({ ...start(), task: "Find owls" }));
  await expect(page.getByLabel("Task")).toHaveValue("Find owls");
  await expect.poll(() => model.aborted).toBe(1);
  await expectUnchanged(page);
});

test("a server that is down is told from one that refuses the page", async ({ page, mock, app }) => {
  const gone = await serveMock();
  await gone.close();
  await connectModel(page, gone.url);
  await planTask(page, TASK);
  await expect(failure(page)).toContainText("ollama serve");
  await expect(failure(page)).not.toContainText("CORS");
  await expect(button(page, `Model: ${MODELS[0]}, failing`)).toBeVisible();

  scriptModel(mock, planReply(GOOD));
  mock.cors = false;
  await connectModel(page, mock.url);
  await planTask(page, TASK);
  await expect(failure(page)).toContainText(`OLLAMA_ORIGINS=${new URL(app.url).origin}`);
  await expectUnchanged(page);
});

test("a public page names the local network permission", async ({ playwright, launchOptions, staticHost, mock }) => {
  const asPublic = `--ip-address-space-overrides=${new URL(staticHost.url).host}=public`;
  const browser = await playwright.chromium.launch({ ...launchOptions, args: [...(launchOptions.args ?? []), asPublic] });
  try {
    const page = await browser.newPage();
    scriptModel(mock, planReply(GOOD));
    await openWorkflow(page, start(), staticHost.url);
    await connectModel(page, mock.url);
    await planTask(page, TASK);
    await expect(failure(page)).toContainText(/local network/i);
    await expect(failure(page)).not.toContainText("OLLAMA_ORIGINS");
    expect(mock.requests).toEqual([]);

    await page.context().grantPermissions(["local-network-access"]);
    await planTask(page, TASK);
    await expect(page.getByText("Planned 2 steps.")).toBeVisible();
  } finally {
    await browser.close();
  }
});

test("the key lasts for the tab unless remembered, and goes to one address only", async ({ page, mock, context }) => {
  const secret = "sk-made-up-for-this-test";
  scriptModel(mock, planReply(GOOD));
  await openModelDialog(page);
  await chooseServer(page, mock.url, "openai");
  await page.getByLabel("API key").fill(secret);
  await page.getByLabel("Model", { exact: true }).fill(MODELS[0]);
  await button(page, "Connect").click();
  await page.reload();
  await expect(button(page, `Model: ${MODELS[0]}`)).toBeVisible();
  await expectUnchanged(page);
  expect(mock.requests).toEqual([]);
  await planTask(page, TASK);
  await expect(page.getByText("Planned 2 steps.")).toBeVisible();
  expect(mock.requests[0].headers.authorization).toBe(`Bearer ${secret}`);
  expect(JSON.stringify(await exported(page)) + (await stored(page))).not.toContain(secret);

  await openModelDialog(page);
  await page.getByLabel("Remember the key").check();
  await button(page, "Save").click();
  const tab = await context.newPage();
  await tab.goto("./");
  await openModelDialog(tab);
  await expect(tab.getByLabel("API key")).toHaveValue(secret);

  const other = await serveMock();
  scriptModel(other, planReply(GOOD));
  await chooseServer(tab, other.url, "openai");
  await button(tab, "List models").click();
  await expect(button(tab, MODELS[1])).toBeVisible();
  await other.close();
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  await button(tab, "Disconnect").click();
  expect(await stored(tab)).not.toContain(secret);
});

test("an empty task and incomplete settings are explained", async ({ page, mock }) => {
  await planTask(page, " ");
  await expect(failure(page)).toContainText("The task is empty");
  await openModelDialog(page);
  const dialog = page.getByRole("dialog");
  await chooseServer(page, "not an address");
  await button(page, "Connect").click();
  await expect(dialog.getByRole("alert")).toContainText("not a web address");
  await chooseServer(page, mock.url);
  await button(page, "Connect").click();
  await expect(dialog.getByRole("alert")).toContainText("No model is chosen");
  await button(page, "List models").click();
  await expect(dialog.getByRole("alert")).toContainText("Check the provider and the address");
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
});
