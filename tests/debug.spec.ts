// Running a part of a workflow, stale results, pins, dry runs, and calls inside bodies.

import type { Page } from "@playwright/test";

import { button, node, pick, title } from "./support/canvas.ts";
import { expect, exported, openWorkflow, test, type Mock, type Workflow } from "./support/index.ts";
import { dialog, expectAccessible, goOn, header, hold, openAndRun, panel, region, row, status, workflow } from "./support/run.ts";

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const press = (page: Page, name: string) => inspector(page).getByRole("button", { name, exact: true }).click();
const sent = (mock: Mock) => mock.requests.splice(0).map(({ path, query, body }) => `${path} ${query.n ?? body}`);

/** `a` reads, `b` writes what `a` gave, and `c` reads what `b` gave. Each reply is its argument and one more. */
function chain(mock: Mock): Workflow {
  mock.on("GET /read", ({ query }) => ({ n: Number(query.n) + 1 }));
  mock.on("POST /write", ({ body }) => ({ n: JSON.parse(body).n + 1 }));
  const chained = workflow(mock, [
    { id: "a", name: "read", args: { n: 1 } },
    { id: "b", name: "write", args: { n: "source: a.output.n" } },
    { id: "c", name: "read", args: { n: "source: b.output.n" } },
  ]);
  for (const tool of chained.tools!) tool.input_schema = { type: "object", properties: { n: { type: "integer" } } };
  return chained;
}

/** A loop over two numbers, whose body reads, writes, and writes what that write gave. */
function nested(mock: Mock): Workflow {
  const { tools, steps, ...rest } = chain(mock);
  steps[0].args = { n: "source: input_model.output.n" };
  steps[0].retry = { attempts: 2, delay_ms: 40 };
  steps[2].name = "write";
  const each = { id: "each", name: "body", for_each: "source: list.output.all", concurrency: 1, args: { n: "source: item.output" } };
  return { ...rest, tools: [...tools!, { name: "body", workflow: { steps } }], steps: [{ id: "list", name: "set", args: { all: [10, 20] } }, each] };
}

test("a part of a workflow runs from the node, the inspector and the palette, and reuses what is fresh", async ({ page, mock }) => {
  await openWorkflow(page, chain(mock));
  await title(page, "b").click();
  await node(page, "b").getByRole("button", { name: "Run up to here" }).click();
  await expect(dialog(page)).toContainText("sends the writes of b");
  await goOn(page);
  await expect(status(page)).toHaveText(/Partial run, up to b · Finished in/);
  await expect(panel(page).getByRole("button", { name: "Result" })).toBeHidden();
  expect(sent(mock)).toEqual(["/read 1", '/write {"n":2}']);

  await title(page, "c").click();
  await press(page, "Run this step");
  await expect(status(page)).toHaveText(/Partial run of c · Finished in/);
  await expect(row(page, "b")).toContainText("reused");
  await expect(node(page, "a")).toHaveAttribute("data-state", "done");
  expect(sent(mock)).toEqual(["/read 3"]);
  await expectAccessible(page, ".dock-panel");

  await title(page, "b").click();
  await page.keyboard.press("ControlOrMeta+K");
  await pick(page, "Run the selected step");
  await expect(dialog(page)).toContainText("sends a write again that has already been made: b");
  await dialog(page).getByRole("button", { name: "Cancel" }).click();
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("sends a write again");
  expect(sent(mock)).toEqual([]);
});

test("an edit marks results as stale, and they are reused only after a warning", async ({ page, mock }) => {
  await openAndRun(page, chain(mock));
  await expect(status(page)).toContainText("Succeeded");
  sent(mock);
  await title(page, "a").click();
  await inspector(page).getByRole("textbox", { name: "n", exact: true }).fill("5");
  for (const id of ["a", "b", "c"]) await expect(node(page, id)).toContainText("stale");
  await title(page, "c").click();
  await expect(inspector(page)).toContainText("This result is stale. b, which comes before it, has changed");
  await press(page, "Run this step");
  await expect(dialog(page)).toContainText("It reuses stale results: b");
  await goOn(page);
  await expect(status(page)).toContainText("using 1 stale result");
  await expect(node(page, "c")).toHaveAttribute("data-state", "stale");
  await press(page, "Run up to here");
  await goOn(page);
  await expect(node(page, "c")).toHaveAttribute("data-state", "done");
  expect(sent(mock)).toEqual(["/read 3", "/read 5", '/write {"n":6}', "/read 7"]);
});

test("a pin is taken from a result or typed, is undone like any edit, and is named beside the result", async ({ page, mock }) => {
  await openAndRun(page, chain(mock));
  await expect(status(page)).toContainText("Succeeded");
  sent(mock);
  await title(page, "b").click();
  await press(page, "Pin the last output");
  await expect(node(page, "b")).toContainText("pinned");
  await expect(node(page, "c")).toHaveAttribute("data-state", "done");
  await press(page, "Edit the pin");
  await dialog(page).getByLabel("Output").fill('{"n": "many"}');
  await button(page, "Pin").click();
  await expect(dialog(page).getByRole("alert")).toContainText("does not fit the step's output type");
  await dialog(page).getByLabel("Output").fill('{"n": 40}');
  await button(page, "Pin").click();
  await expect(node(page, "c")).toHaveAttribute("data-state", "stale");

  await header(page, "Run").click();
  await expect(status(page)).toHaveText(/Finished in .*, using 1 pinned output$/);
  await expect(panel(page)).toContainText("This run used pinned outputs, and did not call b.");
  expect(sent(mock).sort()).toEqual(["/read 1", "/read 40"]);
  expect((await exported(page)).steps[1].pin).toEqual({ n: 40 });
  await button(page, "Undo").click();
  expect((await exported(page)).steps[1].pin).toEqual({ n: 3 });
  await press(page, "Unpin");
  await expect(node(page, "b")).not.toContainText("pinned");
});

test("a partial run with a write in flight resumes as a partial run", async ({ page, mock }) => {
  await openWorkflow(page, chain(mock));
  const held = hold(mock, "POST /write");
  await title(page, "b").click();
  await press(page, "Run up to here");
  await goOn(page);
  await expect.poll(() => mock.requests.length).toBe(2);
  await page.reload();
  held.release();
  await expect(panel(page)).toContainText("The last partial run is unfinished.");
  await button(page, "Resume").click();
  await button(page, "Take it as done").click();
  await expect(status(page)).toHaveText(/Partial run, up to b · Finished/);
  // A fetch that the reload cuts off may be followed by a probe of `/`, which asks why it failed.
  expect(mock.requests.map(({ path }) => path).filter((path) => path !== "/")).toEqual(["/read", "/write"]);
});

test("a dry run lists the writes inside a loop's body, sends none, and is never offered for resume", async ({ page, mock }) => {
  await openWorkflow(page, nested(mock));
  await page.getByRole("tab", { name: "Run" }).click();
  await button(page, "Dry run").click();
  await goOn(page);
  await expect(status(page)).toHaveText(/Dry run · Finished in .*, 2 writes not sent$/);
  await expect(region(page, "each #2/b")).toContainText(/POST .*\/write.*n: 21/s);
  await expect(region(page, "Writes")).toContainText("each/c writes too, and depends on the reply to each/b");
  await expect(node(page, "each")).toContainText("not sent");
  expect(sent(mock)).toEqual(["/read 10", "/read 20"]);
  await expectAccessible(page, ".dock-panel");

  hold(mock, "GET /read");
  await button(page, "Dry run").click();
  await header(page, "Stop").click();
  await expect(status(page)).toHaveText("Dry run · Stopped");
  await expect(button(page, "Resume")).toBeHidden();
});

test("a body's calls and retries show under their item, and on the timeline", async ({ page, mock }) => {
  const opened = nested(mock);
  mock.on("GET /read", (_, response) => (mock.requests.length === 1 ? void response.writeHead(503).end("{}") : { n: 7 }));
  await openAndRun(page, opened);
  await expect(status(page)).toContainText("Succeeded");
  await row(page, "each").click();
  await panel(page).getByText("Item 2").click();
  await panel(page).locator("summary", { hasText: /^c / }).click();
  await expect(region(page, "Request")).toContainText(/POST .*n: 8/s);
  await button(page, "Timeline").click();
  const rows = region(page, "Timeline").getByRole("button");
  await expect(rows).toHaveText([/^list/, /^each/, /^item 1/, /^a.*attempt 2/s, /^b/, /^c/, /^item 2/, /^a/, /^b/, /^c/]);
  await expectAccessible(page, ".dock-panel");
  await rows.nth(3).click();
  await expect(region(page, "Last run")).toContainText(/each #1\/a.*Attempt 1.*503/s);
});

test("a spent budget and an early end each say so", async ({ page, mock }) => {
  await openAndRun(page, { ...chain(mock), limits: { calls: 2 } });
  await expect(status(page)).toHaveText("Failed at c");
  await expect(panel(page).getByRole("alert")).toContainText("limits.calls");
  await openWorkflow(page, workflow(mock, [{ id: "stop", name: "end", args: { n: 1 } }, { name: "set", after: ["stop"] }]));
  await header(page, "Run").click();
  await expect(status(page)).toHaveText(/Ended early at stop in/);
  await expect(row(page, "set")).toContainText("skipped");
});
