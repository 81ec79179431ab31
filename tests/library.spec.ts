// The library dialog: finding, renaming, deleting, versions, and the file that holds it all.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { example, expect, exported, nameField, openWorkflow, test } from "./support/index.ts";
import { act, exportAll, library, openLibrary, pickFile, saved, titles } from "./support/library.ts";

const MINUTE = 60_000;

/** Stores Bird report, then City guide, which stays open. */
async function twoWorkflows(page: Page): Promise<void> {
  await openWorkflow(page, example());
  await saved(page);
  await openWorkflow(page, example("city-guide"));
  await saved(page);
}

/** Renames the open workflow, and waits until that is stored. */
async function rename(page: Page, name: string): Promise<void> {
  await nameField(page).fill(name);
  await page.evaluate(() => window.dispatchEvent(new Event("pagehide")));
  await page.waitForFunction(() => !Object.keys(localStorage).some((key) => key.includes("parked")));
}

const versions = (page: Page) => library(page).getByRole("list", { name: "Earlier versions" }).locator(".hint");

const storedDocuments = (page: Page) =>
  page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>) => new Promise<T>((give) => (request.onsuccess = () => give(request.result)));
    const database = await done(indexedDB.open("planwire"));
    return done(database.transaction("documents").objectStore("documents").count());
  });

test("workflows are found, renamed, duplicated, opened and started", async ({ page }) => {
  await twoWorkflows(page);
  await openLibrary(page);
  await expect(titles(page)).toHaveText(["City guide", "Bird report"]);
  await page.keyboard.type("REPORT bi");
  await expect(titles(page)).toHaveText(["Bird report"]);
  await page.keyboard.type("x");
  await expect(library(page)).toContainText("No workflow has that name");
  await page.getByLabel("Search workflows").clear();

  for (const [from, to, key] of [["Bird report", "No", "Escape"], ["Bird report", "Birds", "Enter"], ["City guide", "Guide", "Enter"]]) {
    await act(page, from, "Rename");
    await expect(page.getByLabel("New name")).toBeFocused();
    await page.keyboard.type(to);
    await page.keyboard.press(key);
    await expect(titles(page).filter({ hasText: key === "Enter" ? to : from })).toBeVisible();
  }
  await expect(nameField(page)).toHaveValue("Guide");
  await act(page, "Birds", "Duplicate");
  await expect(titles(page)).toHaveText(["Birds (copy)", "Guide", "Birds"]);
  await act(page, "Birds (copy)", "Birds (copy)");
  await expect(library(page)).toBeHidden();
  expect(await exported(page)).toEqual({ ...example(), name: "Birds (copy)" });

  await openLibrary(page);
  await button(page, "New").click();
  await expect(nameField(page)).toHaveValue("");
});

test("deleting the open workflow forgets its input, and undo brings both back", async ({ page }) => {
  const inputs = () => page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("last-input")));
  await twoWorkflows(page);
  await button(page, "Run").click();
  await page.getByRole("dialog").getByRole("button", { name: "Run", exact: true }).click();
  await expect.poll(inputs).toHaveLength(1);
  await openLibrary(page);
  await act(page, "City guide", "Delete");
  await expect(titles(page)).toHaveText(["Bird report"]);
  await expect(nameField(page)).toHaveValue("");
  expect(await inputs()).toEqual([]);

  await expect(library(page).getByRole("button", { name: "Undo" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(titles(page)).toHaveText(["City guide", "Bird report"]);
  await expect(nameField(page)).toHaveValue("City guide");
  expect(await inputs()).toHaveLength(1);
});

test("a deleted workflow waits in the bin until it is put back, erased, or 30 days old", async ({ page }) => {
  await twoWorkflows(page);
  await rename(page, "Guide");
  await openLibrary(page);
  await act(page, "Guide", "Delete");
  await expect(titles(page)).toHaveText(["Bird report"]);
  await act(page, "Bird report", "Delete");
  await expect(titles(page)).toHaveText([]);
  await page.reload();
  await openLibrary(page);
  await page.getByText("Deleted in the last 30 days (2)").click();
  await act(page, "Bird report", "Put back");
  await expect(titles(page)).toHaveText(["Bird report"]);
  await act(page, "Guide", "Erase");
  expect(await storedDocuments(page)).toBe(3);
  await act(page, "Guide", "Erase for good?");
  await expect.poll(() => storedDocuments(page)).toBe(1);

  await act(page, "Bird report", "Delete");
  await expect(titles(page)).toHaveText([]);
  await page.clock.setFixedTime(Date.now() + 31 * 24 * 60 * MINUTE);
  await page.reload();
  await expect.poll(() => storedDocuments(page)).toBe(0);
});

test("a tab is told that its workflow was deleted in another, and its edits bring it back", async ({ page, context }) => {
  await twoWorkflows(page);
  const tab = await context.newPage();
  await tab.goto("./");
  await openLibrary(tab);
  await act(tab, "City guide", "Delete");
  await expect(titles(tab)).toHaveText(["Bird report"]);
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await button(page, "Keep it").click();
  await openLibrary(page);
  await expect(titles(page)).toHaveText(["City guide", "Bird report"]);
  await page.keyboard.press("Escape");

  await tab.evaluate(() => window.dispatchEvent(new Event("focus")));
  await act(tab, "City guide", "Delete");
  await expect(titles(tab)).toHaveText(["Bird report"]);
  await nameField(page).fill("Still wanted");
  await openLibrary(page);
  await expect(titles(page)).toHaveText(["Still wanted", "Bird report"]);
});

test("restoring a version keeps the one that it replaces, even an edit just made", async ({ page }) => {
  await openWorkflow(page, example());
  await saved(page);
  await nameField(page).fill("Latest");
  await openLibrary(page);
  await act(page, "Latest", "Earlier versions");
  await act(page, "3 steps · Bird report", "Restore");
  await expect(nameField(page)).toHaveValue("Bird report");
  await page.reload();
  await expect(nameField(page)).toHaveValue("Bird report");
  expect(await exported(page)).toEqual(example());

  await openLibrary(page);
  await act(page, "Bird report", "Earlier versions");
  await expect(versions(page)).toHaveText([/Latest/, /Bird report/]);
  await act(page, "3 steps · Latest", "Restore");
  await expect(nameField(page)).toHaveValue("Latest");
});

test("a burst of edits makes one version, older ones are thinned, and fifty is the most", async ({ page }) => {
  test.slow();
  let now = Date.UTC(2030, 0, 1);
  const editAfter = async (pause: number, name: string) => {
    await page.clock.setFixedTime((now += pause));
    await rename(page, name);
  };
  const expectVersions = async (title: string, names: string[]) => {
    await openLibrary(page);
    await act(page, title, "Earlier versions");
    await expect(versions(page)).toHaveText(names.map((name) => `0 steps · ${name}`));
    expect(await storedDocuments(page)).toBe(names.length + 1);
    await page.keyboard.press("Escape");
  };
  const countDown = (stem: string, from: number, length: number) => Array.from({ length }, (_, back) => stem + (from - back));
  await page.clock.setFixedTime(now);
  await openWorkflow(page, { planwire: 1, name: "Start", steps: [] });
  await saved(page);
  for (const name of ["a", "ab", "m0"]) await editAfter(1000, name);
  await expectVersions("m0", ["Start"]);
  for (let minute = 1; minute <= 22; minute++) await editAfter(MINUTE, `m${minute}`);
  await expectVersions("m22", [...countDown("m", 21, 10), "m9"]);
  for (let day = 1; day <= 52; day++) await editAfter(24 * 60 * MINUTE, `d${day}`);
  await expectVersions("d52", countDown("d", 51, 50));
});

test("the exported library imports whole in another browser, and only once", async ({ page, otherPage, app }) => {
  const withSpareTool = { ...example(), tools: [...(example().tools ?? []), { name: "unused" }] };
  await openWorkflow(page, withSpareTool);
  await saved(page);
  await openWorkflow(page, example("city-guide"));
  await nameField(page).fill("Vögel 🐦");
  const file = await exportAll(page);
  expect(JSON.parse(JSON.parse(file).workflows[1].document)).toEqual(withSpareTool);

  await otherPage.goto(app.url);
  await pickFile(otherPage, "all.json", Buffer.from(`\ufeff${file}`, "utf16le"));
  await expect(otherPage.getByText("Added 2 workflows")).toBeVisible();
  await pickFile(otherPage, "all.json", Buffer.from(file));
  await expect(otherPage.getByText("Skipped 2 that the library already has")).toBeVisible();
  expect(await exportAll(otherPage)).toBe(file);

  await openLibrary(otherPage);
  await act(otherPage, "Bird report", "Bird report");
  await button(otherPage, "Run").click();
  await expect(otherPage.getByRole("dialog", { name: "Review before running" })).toBeVisible();
});

test("a damaged library file says so, and one bad workflow does not stop the rest", async ({ page }) => {
  const workflows = ["{", JSON.stringify(example())].map((document) => ({ saved_ms: 0, document }));
  const file = JSON.stringify({ planwire_library: 1, workflows });
  await page.goto("./");
  await pickFile(page, "cut.json", Buffer.from(file.slice(0, 200)));
  await expect(page.getByText("damaged or cut short")).toBeVisible();
  await pickFile(page, "newer.json", Buffer.from('{"planwire_library": 3}'));
  await expect(page.getByText("from a newer Planwire")).toBeVisible();
  await pickFile(page, "mixed.json", Buffer.from(file));
  await expect(page.getByText("Added 1 workflow from “mixed.json”. Could not add 1.")).toBeVisible();
  await button(page, "Show library").click();
  await expect(titles(page)).toHaveText(["Bird report"]);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the library and the gallery pass axe, in ${colorScheme}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await twoWorkflows(page);
    await openLibrary(page);
    await act(page, "City guide", "Delete");
    await page.getByText("Deleted in the last").click();
    expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
    await page.keyboard.press("Escape");
    expect((await new AxeBuilder({ page }).include(".gallery").analyze()).violations).toEqual([]);
  });
}
