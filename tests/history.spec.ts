// Past runs: what is kept of them, for how long, and what they give way to.

import type { Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { example, expect, nameField, openWorkflow, test } from "./support/index.ts";
import { act, openLibrary, saved } from "./support/library.ts";
import { dialog, expectAccessible, header, openAndRun, panel, region, row, status, workflow } from "./support/run.ts";

const pastRuns = (page: Page) => dialog(page).getByRole("list", { name: "Past runs" }).getByRole("button");
const QUICK = { planwire: 1, name: "Quick", steps: [{ name: "set", args: { n: 1 } }] };

async function openHistory(page: Page): Promise<void> {
  if (!(await panel(page).isVisible())) await page.getByRole("tab", { name: "Run" }).click();
  await button(page, "History").click();
}

const keysIn = (page: Page, store: string) =>
  page.evaluate(async (store) => {
    const done = <T>(request: IDBRequest<T>) => new Promise<T>((give) => (request.onsuccess = () => give(request.result)));
    const database = await done(indexedDB.open("planwire"));
    const keys = await done(database.transaction(store).objectStore(store).getAllKeys());
    database.close();
    return keys.map(String);
  }, store);

/** Runs, and waits until the history holds a run that it did not. */
async function runOnce(page: Page): Promise<void> {
  const before = await keysIn(page, "history");
  await header(page, "Run").click();
  await expect.poll(() => keysIn(page, "history"), { intervals: [20] }).not.toEqual(before);
  await expect(status(page)).toContainText("Succeeded");
}

test("past runs survive a reload with each attempt, a big reply is cut and marked, and they can be cleared", async ({ page, mock }) => {
  mock.on("GET /read", (_, response) =>
    mock.requests.length === 2 ? { n: 1, text: "x".repeat(2_000_000) } : void response.writeHead(503).end('{"error": "Busy"}'),
  );
  await openAndRun(page, workflow(mock, [{ name: "read", retry: { attempts: 2, delay_ms: 1 } }]));
  await expect(status(page)).toContainText("Succeeded");
  await header(page, "Run").click();
  await expect(status(page)).toHaveText("Failed at read");
  await page.reload();
  await expect(button(page, "Resume")).toBeVisible();
  await openHistory(page);
  await expect(pastRuns(page)).toHaveText([/Failed at read/, /Succeeded in/]);
  await expectAccessible(page, "dialog");
  await pastRuns(page).last().click();
  await expect(panel(page).getByRole("group", { name: "Past run" })).toContainText("2 values cut");
  await row(page, "read").click();
  await expect(region(page, "Response")).toContainText(/Status 200.*\[Cut to fit the history\].*xxx/s);
  await panel(page).getByText(/Attempt 1.*Busy/).click();
  await expect(region(page, "Response").first()).toContainText("Status 503");

  await openHistory(page);
  await button(page, "Clear history").click();
  await dialog(page).getByRole("button", { name: "Undo" }).click();
  await expect(pastRuns(page)).toHaveText([/Failed at read/, /Succeeded in/]);
  await button(page, "Clear history").click();
  await expect(dialog(page)).toContainText("No past runs");
  expect(await keysIn(page, "history")).toEqual([]);
});

test("a workflow keeps its last 20 runs, and takes them and its state with it when it is erased", async ({ page }) => {
  await openWorkflow(page, QUICK);
  await nameField(page).fill("Mine");
  await saved(page);
  for (let run = 0; run < 22; run++) await runOnce(page);
  expect((await keysIn(page, "history")).filter((key) => key !== "index")).toHaveLength(20);
  await page.evaluate(async () => {
    const request = indexedDB.open("planwire");
    await new Promise((done) => (request.onsuccess = done));
    request.result.transaction("state", "readwrite").objectStore("state").put("{}", sessionStorage["planwire.last-open"]);
    request.result.close();
  });
  expect(await keysIn(page, "state")).toHaveLength(1);
  await openLibrary(page);
  await act(page, "Mine", "Delete");
  await page.getByText("Deleted in the last 30 days").click();
  await act(page, "Mine", "Erase");
  await act(page, "Mine", "Erase for good?");
  await expect.poll(() => keysIn(page, "history")).toEqual([]);
  expect(await keysIn(page, "state")).toEqual([]);
});

test("past runs give way to a workflow that would not otherwise fit", async ({ page }) => {
  await openWorkflow(page, QUICK);
  await runOnce(page);
  // A disk on which nothing fits for as long as the history takes up room.
  await page.evaluate(() => {
    const { put, clear } = IDBObjectStore.prototype;
    let isFull = true;
    IDBObjectStore.prototype.put = function (...values) {
      if (isFull) throw new DOMException("No room", "QuotaExceededError");
      return put.apply(this, values);
    };
    IDBObjectStore.prototype.clear = function () {
      isFull &&= this.name !== "history";
      return clear.call(this);
    };
  });
  await nameField(page).fill("Fits");
  await expect.poll(() => keysIn(page, "history")).toEqual([]);
  await saved(page);
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await expect(nameField(page)).toHaveValue("Fits");
});

test("what layout 4 stored still opens, its unfinished run included, and gains a history", async ({ page }) => {
  await page.goto("./data/cities/berlin.json");
  await page.evaluate(async (document) => {
    const request = indexedDB.open("planwire", 4);
    request.onupgradeneeded = () => {
      const [records, documents, , , journals] = ["records", "documents", "versions", "catalog", "journals"].map((name) =>
        request.result.createObjectStore(name),
      );
      const revision = { writer: "earlier", serial: 1 };
      records.put(JSON.stringify({ id: "old", revision, trusted: true, title: "Bird report", steps: 3, saved_ms: 1, deleted_ms: null }), "old");
      documents.put(document, "old");
      journals.put(JSON.stringify({ workflow: document, entries: [{ entry: "began", workflow: "0", input: {} }] }), ["old", 0]);
    };
    await new Promise((done) => (request.onsuccess = done));
    request.result.close();
  }, JSON.stringify(example()));
  await page.goto("./");
  await expect(nameField(page)).toHaveValue("Bird report");
  await expect(button(page, "Resume")).toBeVisible();
  await openHistory(page);
  await expect(dialog(page)).toContainText("No past runs");
  expect(await keysIn(page, "state")).toEqual([]);
});
