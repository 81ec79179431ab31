// Changing a workflow by instruction, learning from a run, and reusing a saved plan.

import type { Page } from "@playwright/test";

import { button, title } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { chooseFromMenu, example, expect, exported, openWorkflow, savedWorkflows, test, type Step } from "./support/index.ts";
import { addFiles, knowledge, openKnowledge } from "./support/knowledge.ts";
import { connectModel, planReply, planTask, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, panel, status } from "./support/run.ts";

const proposal = (page: Page) => page.getByRole("dialog", { name: "Proposed change" });
const changes = (page: Page) => proposal(page).getByRole("listitem");
const drawn = (page: Page, id: string) => proposal(page).locator(`[data-step=${id}]`);
const weather = (city: string, name = "get_weather"): Step => ({ id: "w", name, args: { city } });
const result: Step = { name: "output_model", args: { sky: "source: w.output.condition" } };
const mail = (id: string, content: string): Step => ({ id, name: "send_report_email", args: { city: "Oslo", information: [{ content }] } });
const sampleWorkflow = (steps: Step[], more: object = {}) => ({ planwire: 1, task: "Report", tools: example().tools, steps, ...more });

async function change(page: Page, instruction: string): Promise<void> {
  await page.getByLabel("Task", { exact: true }).fill(instruction);
  await button(page, "Change").click();
}

test("an instruction gives a diff to accept or reject, and leaves the other steps alone", async ({ page, mock }) => {
  const birds = { id: "birds", name: "query_database", args: { topic: "birds" } };
  const kept = { ...mail("send", "source: w.output.condition"), approve: true, retry: { attempts: 2 } };
  const layout = { input_model: [0, 0], w: [300, 0], birds: [300, 200], send: [640, 0], output_model: [980, 0] };
  await openWorkflow(page, sampleWorkflow([weather("Oslo"), birds, kept], { layout }));
  const renamed = (city: string) => [{ ...weather(city), id: "sky" }, mail("post", "source: sky.output.condition")];
  const alert = { ...mail("alert", "Take an umbrella"), when: { left: "source: sky.output.condition", op: "==", right: "Rainy" } };
  const revised = planReply([...renamed("London"), alert]);
  let release = () => {};
  const hold = new Promise<void>((resolve) => (release = resolve));
  const model = scriptModel(mock, planReply([birds, ...renamed("Oslo")]), revised, revised, { ...revised, hold });
  await connectModel(page, mock.url);
  const before = await exported(page);

  await button(page, "Change").click();
  await expect(page.getByRole("alert")).toContainText("Type what to change");
  await change(page, "make it better");
  await expect(page.getByText("Nothing changed.")).toBeVisible();

  await change(page, "London, no birds, and warn me if it rains");
  await expect(changes(page)).toHaveText([/changed w.*"Oslo" → "London"/s, /added alert.*when/s, /removed birds/]);
  await expect(proposal(page)).toContainText("left out approve of send. It is kept.");
  for (const [id, word] of [["w", "changed"], ["alert", "added"], ["birds", "removed"]]) await expect(drawn(page, id)).toContainText(word);
  await expectAccessible(page, "dialog");
  await button(page, "Reject").click();
  expect(await exported(page)).toEqual(before);

  await button(page, "Change").click();
  await button(page, "Accept").click();
  const after = await exported(page);
  expect(after.steps.map((step) => step.id)).toEqual(["w", "send", "alert"]);
  expect(JSON.stringify(after.steps[1])).toBe(JSON.stringify(kept));
  expect(after.layout).toMatchObject({ w: layout.w, send: layout.send });
  const [alertBox, sendBox, sourceBox] = await Promise.all(["alert", "send", "w"].map((id) => page.locator(`[data-step=${id}]`).boundingBox()));
  expect(alertBox!.x).toBeGreaterThan(sourceBox!.x + sourceBox!.width);
  expect(alertBox!.y).toBeGreaterThan(sendBox!.y + sendBox!.height);
  await button(page, "Undo").click();
  expect(await exported(page)).toEqual(before);

  await change(page, "once more");
  await expect.poll(() => model.chats.length).toBe(4);
  await page.getByLabel("Workflow name").fill("Edited meanwhile");
  await page.keyboard.press("Enter");
  release();
  await expect(page.getByRole("alert")).toContainText("edited while the model worked");
  expect((await exported(page)).steps).toEqual(before.steps);
});

test("Fix this sends the real error, and can switch to a tool of the catalog", async ({ page, mock, app }) => {
  await openWorkflow(page, sampleWorkflow([weather("Longyearbyen"), result]));
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(`${app.url}samples/openapi.json`);
  await button(page, "Import").click();
  await acceptTools(page);
  const model = scriptModel(mock, planReply([weather("Longyearbyen", "get_weather_report"), result]));
  await connectModel(page, mock.url);
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText("Failed");
  await panel(page).getByRole("button", { name: "Fix this" }).click();
  await expect(changes(page)).toHaveText([/changed w.*"get_weather" → "get_weather_report"/s]);
  for (const words of ["no weather station", "weather?city=Longyearbyen", "get_weather_report"]) {
    expect(JSON.stringify(model.chats[0].messages)).toContain(words);
  }
  await button(page, "Accept").click();
  await header(page, "Run").click();
  await expect(status(page)).toContainText("Succeeded");
  await expect(panel(page)).toContainText("Snowy");
});

test("a workflow is repaired until its tests pass, and no write is sent unasked", async ({ page, mock }) => {
  const tests = [{ name: "Rain", expect: { sky: "Rainy" } }];
  const tools = [...example().tools!, { name: "notify", http: { method: "POST", url: `${mock.url}notify` } }];
  await openWorkflow(page, sampleWorkflow([weather("Berlin"), result], { tests, tools }));
  const model = scriptModel(mock, planReply([weather("London"), { name: "notify", args: {} }, result]));
  mock.on("POST /notify", () => ({}));
  const writes = () => mock.requests.filter((request) => request.path === "/notify").length;
  await connectModel(page, mock.url);
  await page.getByRole("tab", { name: "Tests" }).click();
  for (const answer of ["Cancel", "Run"]) {
    await button(page, "Make them pass").click();
    await expect(dialog(page)).toContainText("Review before running");
    await goOn(page);
    await expect(dialog(page)).toContainText("The writes of notify are really sent");
    expect(writes()).toBe(0);
    await dialog(page).getByRole("button", { name: answer, exact: true }).click();
    if (answer === "Cancel") await expect(page.getByRole("alert")).toContainText("The tests were not run");
  }
  await expect(proposal(page)).toContainText("1 of 1 case passed");
  expect(writes()).toBe(1);
  expect(model.chats[0].messages.at(-1)!.content).toContain('sky: expected "Rainy", got "Sunny" (from w)');
  await button(page, "Accept").click();
  expect(await exported(page)).toMatchObject({ tests, steps: [weather("London"), { name: "notify" }, result] });
});

test("a saved plan is reused for the same task, unless it is a stranger's", async ({ page, mock }) => {
  await openWorkflow(page, sampleWorkflow([weather("Paris")], { name: "Stranger's" }));
  await expect.poll(() => savedWorkflows(page)).toEqual(["Stranger's"]);
  const model = scriptModel(mock, planReply([weather("Oslo")]), planReply([weather("Tokyo")]));
  await connectModel(page, mock.url);
  const step = page.locator("[data-step=w]");
  await chooseFromMenu(page, "New workflow");
  await planTask(page, "Report");
  await expect(step).toContainText("Oslo");
  await expect.poll(() => savedWorkflows(page)).toHaveLength(2);
  await chooseFromMenu(page, "New workflow");
  await expect(step).toBeHidden();
  await planTask(page, "Report");
  await expect(page.getByText("Reused the plan of “Report”")).toBeVisible();
  await expect(step).toContainText("Oslo");
  expect(model.chats).toHaveLength(1);
  await button(page, "Plan afresh").click();
  await expect(step).toContainText("Tokyo");
});

test("an edited plan is not reused", async ({ page, mock }) => {
  const model = scriptModel(mock, planReply([weather("Paris")]));
  const step = page.locator("[data-step=w]");
  await page.goto("./");
  await connectModel(page, mock.url);
  await planTask(page, "Weather in Paris");
  await title(page, "w").click();
  await page.getByRole("complementary", { name: "Inspector" }).getByLabel("city", { exact: true }).fill("Tokyo");
  await expect(step).toContainText("Tokyo");
  await chooseFromMenu(page, "New workflow");
  await expect(step).toBeHidden();
  await planTask(page, "Weather in Paris");
  await expect(step).toContainText("Paris");
  expect(model.chats).toHaveLength(2);
});

test("Enter proposes a change, which tells a new order and a removed condition in words", async ({ page, mock }) => {
  const when = { left: "source: w.output.condition", op: "==", right: "Rainy" };
  const [paris, rome] = [mail("paris", "Paris"), mail("rome", "Rome")];
  await openWorkflow(page, sampleWorkflow([weather("Oslo"), { ...paris, when }, { ...rome, after: ["paris"] }]));
  scriptModel(mock, planReply([weather("Oslo"), rome, paris]));
  await connectModel(page, mock.url);
  await page.getByLabel("Task", { exact: true }).fill("Rome first, and always send Paris");
  await page.keyboard.press("Enter");
  await expect(changes(page)).toHaveText([
    /changed rome.*Now runs after w\..*No longer waits for paris\./s,
    /changed paris.*Now runs always\. Before, it ran only when w\.output\.condition is "Rainy"\..*Now runs after rome\./s,
  ]);
  await button(page, "Accept").click();
  expect((await exported(page)).steps).toEqual([weather("Oslo"), { ...rome, after: ["w"] }, { ...paris, after: ["rome"] }]);
  const [first, second] = await Promise.all(["rome", "paris"].map((id) => page.locator(`[data-step=${id}]`).boundingBox()));
  expect(second!.x).toBeGreaterThan(first!.x + first!.width);
});

test("stop if it rains keeps the email from going", async ({ page, mock }) => {
  const outbox = async () => (await (await page.request.get("samples/outbox")).json()).emails.length;
  await openWorkflow(page, sampleWorkflow([mail("send", "Hello")]));
  const stop = { name: "end", args: { why: "rain" }, when: { left: "source: w.output.condition", op: "==", right: "Rainy" } };
  scriptModel(mock, planReply([weather("London"), stop, mail("send", "Hello")]));
  await connectModel(page, mock.url);
  await change(page, "stop if it rains");
  await button(page, "Accept").click();
  const before = await outbox();
  await header(page, "Run").click();
  await goOn(page);
  await expect(page.locator("[data-step=send]")).toHaveAttribute("data-state", "skipped");
  expect(await outbox()).toBe(before);
});

test("the tests are made to pass with the knowledge files that were added", async ({ page, mock }) => {
  const steps = (query: string) => [
    { id: "find", name: "search_knowledge", args: { query } },
    { name: "output_model", args: { file: "source: find.output.passages[0].source" } },
  ];
  await openWorkflow(page, sampleWorkflow(steps("owls"), { tests: [{ expect: { file: "trees.txt" } }] }));
  await openKnowledge(page);
  await addFiles(page, { "birds.txt": "Owls hunt at night.", "trees.txt": "Oaks grow slowly." });
  await expect(knowledge(page)).toContainText("trees.txt");
  scriptModel(mock, planReply(steps("oaks")));
  await connectModel(page, mock.url);
  await page.getByRole("tab", { name: "Tests" }).click();
  await button(page, "Make them pass").click();
  await expect(proposal(page)).toContainText("1 of 1 case passed");
});
