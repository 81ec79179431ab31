// Approval, loops, retries and resuming in the page, and what can be done with a result.

import { text } from "node:stream/consumers";

import type { Page } from "@playwright/test";

import { node } from "./support/canvas.ts";
import { example, expect, nameField, openWorkflow, test, type Step } from "./support/index.ts";
import { dialog, expectAccessible, goOn, header, hold, openAndRun, panel, region, row, status, workflow } from "./support/run.ts";

const press = (page: Page, name: string) => panel(page).getByRole("button", { name, exact: true }).click();
const form = (page: Page, name: string) => panel(page).getByRole("form", { name, exact: true });
const offer = (page: Page) => form(page, "Unfinished run");

async function answer(page: Page, call: string, name: string): Promise<void> {
  await form(page, call).getByRole("button", { name, exact: true }).click();
}

async function download(page: Page, name: string): Promise<string> {
  const file = page.waitForEvent("download");
  await press(page, `Download ${name}`);
  return text(await (await file).createReadStream());
}

/** A step `each` that calls `tool` for the numbers from 1 to `count`. */
function loop(tool: string, count: number, keys: object = {}): Step[] {
  return [
    { id: "list", name: "set", args: { all: Array.from({ length: count }, (_, index) => index + 1) } },
    { id: "each", name: tool, for_each: "source: list.output.all", args: { n: "source: item.output" }, ...keys },
  ];
}

const journalPages = (page: Page) =>
  page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>) => new Promise<T>((give) => (request.onsuccess = () => give(request.result)));
    const database = await done(indexedDB.open("planwire"));
    return done(database.transaction("journals").objectStore("journals").count());
  });

test("a reload during an approval inside a loop finishes with no call repeated", async ({ page, request }) => {
  const labels = async (): Promise<object[]> => (await (await request.get("samples/labels")).json()).labels;
  const [before, pagesRead] = [(await labels()).length, [] as string[]];
  page.on("request", (sent) => void (/samples\/tickets(\?|$)/.test(sent.url()) && pagesRead.push(sent.url())));
  await openAndRun(page, example("ticket-triage"));
  await expect(form(page, "label, item 1 of 3")).toContainText(/POST .*tickets\/102\/labels.*Checkout fails/s);
  await expectAccessible(page, ".dock-panel");
  await answer(page, "label, item 1 of 3", "Approve");
  await expect(form(page, "label, item 2 of 3")).toBeFocused();
  await expect(node(page, "label")).toContainText("waiting for you · 1 of 3");

  await page.reload();
  await expect(offer(page)).toContainText("Resuming keeps");
  await expect(offer(page)).not.toContainText("edits");
  await press(page, "Resume");
  await answer(page, "label, item 2 of 3", "Edit");
  await form(page, "label, item 2 of 3").getByRole("textbox", { name: "label" }).fill("refund");
  await answer(page, "label, item 2 of 3", "Approve");
  await answer(page, "label, item 3 of 3", "Approve");
  await expect(status(page)).toContainText("Succeeded");
  await expect(panel(page).getByRole("table", { name: "labelled" }).getByRole("row")).toHaveText([/^id/, /^102/, /^107/, /^111/]);
  expect((await labels()).slice(before)).toEqual([
    { ticket: 102, label: "urgent" },
    { ticket: 107, label: "refund" },
    { ticket: 111, label: "urgent" },
  ]);
  expect(pagesRead).toHaveLength(3);
  expect(await journalPages(page)).toBe(0);
});

test("a double click answers one question, and a rejection that the run goes past is no plain success", async ({ page, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  await openAndRun(page, workflow(mock, loop("write", 2, { approve: true, on_error: "continue" })));
  await form(page, "each, item 1 of 2").getByRole("button", { name: "Approve" }).dblclick({ delay: 150 });
  await answer(page, "each, item 2 of 2", "Reject");
  await expect(status(page)).toHaveText(/Finished in .*, with 1 failure$/);
  await expect(node(page, "each")).toContainText("1 of 2 failed");
  expect(mock.requests.map(({ body }) => body)).toEqual(['{"n":1}']);
});

for (const [choice, sent, end] of [["Take it as done", 1, "Succeeded"], ["Send it again", 2, "Succeeded"], ["Fail the step", 1, "Failed"]] as const) {
  test(`a write that was in flight at a reload waits for the user: ${choice}`, async ({ page, mock }) => {
    const held = hold(mock, "POST /write");
    await openAndRun(page, workflow(mock, [{ name: "write" }]));
    await expect.poll(() => mock.requests.length).toBe(1);
    await page.reload();
    held.release();
    await press(page, "Resume");
    await expect(form(page, "write")).toContainText("Did write take effect?");
    await answer(page, "write", choice);
    await expect(status(page)).toContainText(end);
    expect(mock.requests.filter(({ method }) => method === "POST")).toHaveLength(sent);
  });
}

test("after a failure, starting over warns of its writes, and resuming repeats none despite an edit", async ({ page, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  await openAndRun(page, workflow(mock, [{ name: "write" }, { name: "read", after: ["write"] }]));
  await expect(status(page)).toHaveText("Failed at read");
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("has sent 1 write");
  await dialog(page).getByRole("button", { name: "Cancel" }).click();
  await nameField(page).fill("Edited");
  await nameField(page).press("Enter");
  await expect(offer(page)).toContainText("with your edits");
  mock.on("GET /read", () => ({ n: 2 }));
  await press(page, "Resume");
  await expect(status(page)).toContainText("Succeeded");
  await expect(offer(page)).toBeHidden();
  expect(mock.requests.map(({ path }) => path)).toEqual(["/write", "/read", "/read"]);
});

test("Stop withdraws the question, and the stopped run can be discarded", async ({ page, mock }) => {
  await openAndRun(page, workflow(mock, [{ name: "write", approve: true }]));
  await expect(status(page)).toHaveText("Waiting for your answer on 1 call");
  await header(page, "Stop").click();
  await expect(form(page, "write")).toBeHidden();
  expect(await journalPages(page)).toBeGreaterThan(0);
  await press(page, "Discard");
  await expect(offer(page)).toBeHidden();
  expect([await journalPages(page), mock.requests.length]).toEqual([0, 0]);
});

test("each item and attempt can be read, and a skipped step says why", async ({ page, mock }) => {
  mock.on("GET /read", (_, response) => (mock.requests.length === 1 ? void response.writeHead(503).end('{"error": "Busy"}') : { n: 7 }));
  const skipped = { name: "write", when: { left: "source: each.output[0].n", op: ">", right: 9 } };
  await openAndRun(page, workflow(mock, [...loop("read", 2, { concurrency: 1, retry: { attempts: 2, delay_ms: 1 } }), skipped]));
  await expect(status(page)).toContainText("Succeeded");
  await row(page, "each").click();
  await panel(page).getByText("Item 1").click();
  await expect(region(page, "Response")).toContainText(/Status 200.*n: 7/);
  await panel(page).getByText(/Attempt 1.*Busy/).click();
  await expect(region(page, "Response").first()).toContainText("Status 503");
  await row(page, "write").click();
  await expect(region(page, "Last run")).toContainText(/7.*9/);
});

test("a loop of 1,000 items is drawn a page at a time, and its failures can be singled out", async ({ page, mock }) => {
  const args = { left: 1, op: "/", right: "source: item.output" };
  const steps = loop("calculate", 1000, { args, on_error: "continue" });
  (steps[0].args!.all as number[])[899] = 0;
  await openWorkflow(page, workflow(mock, steps));
  await header(page, "Run").click();
  await expect(status(page)).toContainText("with 1 failure");
  await row(page, "each").click();
  await expect(panel(page).getByText(/^Item \d+\s+done/)).toHaveCount(50);
  await panel(page).getByLabel("Only those that failed").check();
  await expect(panel(page).locator("summary", { hasText: "Item" })).toHaveText(["Item 900 failed 0 1 cannot be divided by zero."]);
});

test("a browser without storage still sends a write, and says that it cannot resume", async ({ page, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  await openWorkflow(page, workflow(mock, [{ name: "write" }]));
  await header(page, "Run").click();
  await page.evaluate("IDBFactory.prototype.open = () => { throw new DOMException('off', 'SecurityError') }; 0");
  await goOn(page);
  await expect(page.getByText("This run cannot be resumed")).toBeVisible();
  await expect(status(page)).toContainText("Succeeded");
});

test("a result shows its list as a table, and downloads as JSON and CSV", async ({ page }) => {
  await openAndRun(page, example("sales-report"));
  await expect(panel(page).getByRole("table", { name: "products" }).getByRole("cell")).toContainText(["Coffee", "4", "517.5"]);
  await expectAccessible(page, ".dock-panel");
  const csv = "product,orders,amount\nCoffee,4,517.5\nTea,3,202.5\nMugs,2,162\nCocoa,1,41.25\n";
  expect(await download(page, "products.csv")).toBe(csv);
  expect(await download(page, "report.csv")).toBe(csv);
  expect(JSON.parse(await download(page, "JSON"))).toMatchObject({ total: 923.25, report: csv });
});

test("a secret that is put right says what Resume would keep, and lasts into a fresh run", async ({ page, mock }) => {
  mock.on("GET /read", ({ headers }) => ({ n: headers["x-key"] === "right" ? 2 : 1 }));
  mock.on("POST /write", ({ headers }, response) => (headers["x-key"] === "right" ? { n: 0 } : void response.writeHead(401).end()));
  const steps = [{ name: "read" }, { name: "write", args: { n: "source: read.output.n" } }];
  await openWorkflow(page, workflow(mock, steps, { headers: { "x-key": "{secret:KEY}" } }));
  await header(page, "Run").click();
  await dialog(page).getByLabel("Secret KEY").fill("wrong");
  await goOn(page);
  await expect(offer(page)).toContainText("Resuming keeps its 1 finished call.");
  await expect(offer(page)).not.toContainText("former secret");
  await offer(page).getByLabel("Secret KEY").fill("right");
  await expect(offer(page)).toContainText("made with the former secret");
  await press(page, "Discard");
  await expect(offer(page)).toBeHidden();
  await header(page, "Run").click();
  await expect(status(page)).toContainText("Succeeded");
  expect(mock.requests.at(-1)?.body).toBe('{"n":2}');
});
