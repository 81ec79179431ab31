// Mending a failed run and going on with it, and retrying a loop's failed items.

import type { Page } from "@playwright/test";

import { expect, test, type Mock } from "./support/index.ts";
import { node, title } from "./support/canvas.ts";
import { dialog, expectAccessible, goOn, header, hold, openAndRun, panel, row, status, workflow } from "./support/run.ts";
import { openText, textField } from "./support/text.ts";
import { exported, openWorkflow } from "./support/workflows.ts";

const button = (page: Page, name: string) => panel(page).getByRole("button", { name, exact: true });
const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
/** What the server has got since this was last asked. */
const sent = (mock: Mock) => mock.requests.splice(0).filter(({ method }) => method === "POST").map(({ body }) => JSON.parse(body).what);

/** The server refuses what starts with `bad`, and what is in `down`. */
function shop(mock: Mock, steps: Parameters<typeof workflow>[1], down = new Set<string>()) {
  mock.on("POST /write", ({ body }, response) => {
    const { what } = JSON.parse(body);
    return what.startsWith("bad") || down.has(what) ? void response.writeHead(503).end('{"error": "No"}') : { n: what.length };
  });
  const opened = workflow(mock, steps);
  Object.assign(opened.tools![1]!, { input_schema: { type: "object", properties: { what: { type: "string" } }, required: ["what"] } });
  return opened;
}

const CHAIN = [
  { id: "order", name: "write", args: { what: "order" } },
  { id: "ship", name: "write", after: ["order"], args: { what: "bad ship" } },
  { id: "notify", name: "write", args: { what: "notify {source: ship.output.n}" } },
];

async function failAtShip(page: Page, mock: Mock): Promise<void> {
  await openAndRun(page, shop(mock, CHAIN));
  await expect(status(page)).toHaveText("Failed at ship");
  expect(sent(mock)).toEqual(["order", "bad ship"]);
}

/** By way of the step's row in the Run panel. */
async function mend(page: Page, step: string, what: string): Promise<void> {
  await row(page, step).click();
  await expect(inspector(page).getByLabel("Step id")).toHaveValue(step);
  await inspector(page).getByRole("textbox", { name: "what" }).fill(what);
}

async function openPastRun(page: Page, headline: RegExp): Promise<void> {
  await button(page, "History").click();
  await dialog(page).getByRole("button", { name: headline }).click();
}

for (const way of ["at once", "after a reload", "from History"]) {
  test(`a mended step is sent and the order is not, ${way}`, async ({ page, mock }) => {
    await failAtShip(page, mock);
    if (way !== "at once") await page.reload();
    if (way === "from History") await openPastRun(page, /Failed at ship/);
    await mend(page, "ship", "ship");
    await expect(panel(page)).toContainText("It goes on with your edits");
    await button(page, "Resume").click();
    await expect(status(page)).toContainText("Succeeded");
    expect(sent(mock)).toEqual(["ship", "notify 4"]);
    await expect(button(page, "Resume")).toBeHidden();
  });
}

test("Run names the writes that it would repeat, and the edits can be ignored", async ({ page, mock }) => {
  await failAtShip(page, mock);
  await mend(page, "ship", "ship");
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("has sent 1 write: order.");
  await dialog(page).getByRole("button", { name: "Cancel" }).click();
  await button(page, "Ignore the edits").click();
  await expect.poll(() => mock.requests.length).toBe(1);
  expect(sent(mock)).toEqual(["bad ship"]);
});

for (const [again, expected] of [[true, ["order two", "ship", "notify 4"]], [false, ["ship", "notify 4"]]] as const) {
  test(`a write that has changed is named first, and is ${again ? "sent again" : "kept"}`, async ({ page, mock }) => {
    await failAtShip(page, mock);
    await mend(page, "order", "order two");
    await mend(page, "ship", "ship");
    await button(page, "Resume").click();
    await expect(dialog(page).getByRole("listitem").first()).toContainText(/Send order again.*POST .*order two/s);
    await expectAccessible(page, "dialog");
    expect(sent(mock)).toEqual([]);
    await dialog(page).getByRole("checkbox", { name: "Send order again" }).setChecked(again);
    await goOn(page);
    await expect(status(page)).toContainText("Succeeded");
    expect(sent(mock)).toEqual(expected);
  });
}

test("a step that is run again by itself, after a reload, counts when the run goes on", async ({ page, mock }) => {
  await failAtShip(page, mock);
  await page.reload();
  await mend(page, "ship", "ship");
  await button(page, "Run it again").click();
  await expect(dialog(page)).not.toContainText("starts over");
  await goOn(page);
  await expect(status(page)).toContainText("Partial run of ship · Finished");
  await page.reload();
  await expect(node(page, "ship")).toHaveAttribute("data-state", "done");
  await button(page, "Resume").click();
  await expect(status(page)).toContainText("Succeeded");
  expect(sent(mock)).toEqual(["ship", "notify 4"]);
});

test("a plan's loop is not taken for edited, and running one of its steps again says what it has sent", async ({ page, mock }) => {
  await openWorkflow(page, shop(mock, []));
  await openText(page);
  await textField(page).fill('for s in ["A", "bad"]:\n    first = write(what="x" + s)\n    second = write(what=s)');
  await expect(node(page, "second")).toBeVisible();
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText("Failed");
  await expect(panel(page)).toContainText("Resuming keeps its 3 finished calls");
  await row(page, "second").click();
  await button(page, "Run it again").click();
  await expect(dialog(page)).toContainText(/already been made: first.*second/);
});

test("a saved output can be pinned after a reload, and from a past run", async ({ page, mock }) => {
  await failAtShip(page, mock);
  await page.reload();
  await row(page, "order").click();
  await inspector(page).getByRole("button", { name: "Pin the last output" }).click();
  expect((await exported(page)).steps[0].pin).toEqual({ n: 5 });
  await button(page, "Remove its pin").click();
  await button(page, "Discard").click();
  await expect(page.getByText("Discarded the unfinished run.")).toBeVisible();
  await page.reload();
  await page.getByRole("tab", { name: "Run" }).click();
  await openPastRun(page, /Failed at ship/);
  await row(page, "order").click();
  await button(page, "Pin its output").click();
  expect((await exported(page)).steps[0].pin).toEqual({ n: 5 });
});

test("a run that a later one has replaced is taken up from History, once", async ({ page, mock }) => {
  await failAtShip(page, mock);
  await mend(page, "order", "bad order");
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toHaveText("Failed at order");
  await mend(page, "order", "order");
  await mend(page, "ship", "ship");
  await openPastRun(page, /Failed at ship/);
  await button(page, "Take up this run").click();
  await expect(panel(page).getByRole("group", { name: "Past run" })).toBeHidden();
  await button(page, "Resume").click();
  await expect(dialog(page)).toContainText("has run since this run stopped");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  expect(sent(mock)).toEqual(["bad order", "ship", "notify 4"]);
  await openPastRun(page, /Failed at order/);
  await expect(button(page, "Take up this run")).toBeVisible();
  await openPastRun(page, /Failed at ship/);
  await expect(status(page)).toHaveText("Failed at ship");
  await expect(button(page, "Take up this run")).toBeHidden();
});

test("a run that a reload has cut short shows its finished items, and the write that may have landed", async ({ page, mock }) => {
  const opened = shop(mock, [
    { name: "set", args: { all: ["A", "B", "C"] } },
    { id: "each", name: "write", for_each: "source: set.output.all", concurrency: 1, approve: true, args: { what: "source: item.output" } },
  ]);
  await openAndRun(page, opened);
  await button(page, "Approve").click();
  await expect(node(page, "each")).toContainText("1 of 3");
  const held = hold(mock, "POST /write");
  await button(page, "Approve").click();
  await expect.poll(() => mock.requests.length).toBe(2);
  await page.reload();
  held.release();
  await expect(status(page)).toHaveText("Stopped. 1 write may have taken effect");
  await expect(row(page, "set")).toContainText("done");
  await expect(row(page, "each")).toContainText("unknown");
});

test("the input can be mended", async ({ page, mock }) => {
  const steps = [CHAIN[0]!, { ...CHAIN[1]!, args: { what: "source: input_model.output.to" } }];
  await openAndRun(page, { ...shop(mock, steps), input_schema: { type: "object", properties: { to: { type: "string", default: "bad" } } } });
  await button(page, "Change the input…").click();
  await dialog(page).getByRole("textbox", { name: "to" }).fill("Oslo");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  expect(sent(mock)).toEqual(["order", "bad", "Oslo"]);
});

test("the run's input follows a rename of its field", async ({ page, mock }) => {
  const steps = [CHAIN[1]!, { id: "tell", name: "write", after: ["ship"], args: { what: "source: input_model.output.to" } }];
  const input_schema = { type: "object", properties: { to: { type: "string", default: "Ada" } } };
  await openWorkflow(page, { ...shop(mock, [CHAIN[0]!, ...steps]), input_schema });
  await header(page, "Run").click();
  await dialog(page).getByRole("textbox", { name: "to" }).fill("Ben");
  await goOn(page);
  await expect(status(page)).toHaveText("Failed at ship");
  await mend(page, "ship", "ship");
  await title(page, "input_model").click();
  const name = inspector(page).getByRole("group", { name: "to", exact: true }).getByLabel("Field name");
  await name.fill("customer");
  await name.press("Enter");
  await button(page, "Resume").click();
  await expect(status(page)).toContainText("Succeeded");
  expect(sent(mock)).toEqual(["order", "bad ship", "ship", "Ben"]);
});

test("a failed item is retried alone, also after a reload, and the summary that follows is asked about", async ({ page, mock }) => {
  const down = new Set(["B"]);
  await openAndRun(page, shop(mock, [
    { name: "set", args: { all: ["A", "B", "C"] } },
    { id: "each", name: "write", for_each: "source: set.output.all", concurrency: 1, on_error: "continue", args: { what: "source: item.output" } },
    { id: "sum", name: "write", args: { what: "{source: each.output}!" } },
  ], down));
  await expect(status(page)).toContainText("with 1 failure");
  expect(sent(mock)).toEqual(["A", "B", "C", '[{"n":1},null,{"n":1}]!']);
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("has 1 failed item, and has sent 3 writes");
  await page.reload();

  down.clear();
  await button(page, "Retry failed items").click();
  await expect(dialog(page)).toContainText("may send 1 write again");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  expect(sent(mock)).toEqual(["B", '[{"n":1},{"n":1},{"n":1}]!']);
  await expect(button(page, "Retry failed items")).toBeHidden();
});
