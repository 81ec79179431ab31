// The library file: all that a browser keeps comes back in another, and takes nothing away there.

import { readFileSync } from "node:fs";
import path from "node:path";

import type { Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { DUMP, openShop, restore, THEN } from "./support/first-release.ts";
import { chooseFromMenu, expect, nameField, openWorkflow, ROOT, test } from "./support/index.ts";
import { addFiles, knowledgeStatus, openKnowledge, passages, trySearch } from "./support/knowledge.ts";
import { act, downloadOf, exportAll, importAll, imported, library, openLibrary, saved, titles, type LibraryFile } from "./support/library.ts";
import { scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, openAndRun, panel, status, workflow } from "./support/run.ts";
import { expectCode, openText, textField } from "./support/text.ts";

/** The first release's storage, as format 2 first wrote it. Never change it. */
const FORMAT_2 = readFileSync(path.join(ROOT, "tests/fixtures/library-2.json"), "utf8");
const review = (page: Page) => page.getByRole("dialog", { name: "Review before running" });
const local = (page: Page) => page.evaluate(() => ({ ...localStorage }) as Record<string, string>);

async function open(page: Page, name: string): Promise<void> {
  await chooseFromMenu(page, new RegExp(`^${name}`));
  await expect(nameField(page)).toHaveValue(name);
}

async function expectTitles(page: Page, names: string[]): Promise<void> {
  await openLibrary(page);
  await expect(titles(page)).toHaveText(names);
  await page.keyboard.press("Escape");
}

/** The number of records in each store of the database. */
const counts = (page: Page) =>
  page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>) => new Promise<T>((give) => (request.onsuccess = () => give(request.result)));
    const database = await done(indexedDB.open("planwire"));
    const count = async (name: string) => [name, await done(database.transaction(name).objectStore(name).count())];
    const found = Object.fromEntries(await Promise.all([...database.objectStoreNames].map(count)));
    database.close();
    return found;
  });

test("every record reaches a new browser, once, and no secret does", async ({ page, otherPage, app, mock }) => {
  for (const each of [page, otherPage]) await each.clock.setFixedTime(THEN);
  await restore(page, mock);
  const file = await exportAll(page);
  expect(file).not.toContain("made-up");
  const texts = (JSON.parse(file) as LibraryFile).workflows.flatMap((it) => [...it.kept, ...it.runs].map(({ text }) => text));
  for (const store of ["journals", "knowledge", "sessions", "state", "history"]) {
    for (const [key, text] of DUMP.stores[store]) if (key !== "index") expect(texts, store).toContain(text);
  }

  await otherPage.goto(app.url);
  await importAll(otherPage, file);
  await expect(imported(otherPage)).toContainText("Added 4 workflows");
  await expect(imported(otherPage)).toContainText(
    "2 versions, 2 knowledge files, 1 stored value, 2 chat sessions, 3 past runs, 3 unfinished runs, 1 unapplied text, 1 deleted workflow",
  );
  await expect(imported(otherPage)).toContainText(/Give these again: FOR_TAB for http:\/\/shop.test, TOKEN for http:\/\/shop.test/);
  await expect(otherPage.locator("html")).toHaveAttribute("data-theme", "dark");
  await expectAccessible(otherPage, ".restored");
  const held = await counts(otherPage);
  // Each of the three journals is marked as one to review.
  const before = await counts(page);
  expect(held).toEqual({ ...before, journals: before.journals + 3 });
  const [first, second]: LibraryFile[] = [file, await exportAll(otherPage)].map((text) => JSON.parse(text));
  expect([second.workflows, second.catalog, second.settings]).toEqual([first.workflows, first.catalog, first.settings]);

  for (const each of [page, otherPage]) {
    const was = await counts(each);
    await importAll(each, file);
    await expect(imported(each)).toContainText("Added 0 workflows from “all.json”. Skipped 5 that the library already has.");
    expect(await counts(each)).toEqual(was);
  }
});

test("a file of format 2 gives a page that works on, after a review", async ({ page, mock }) => {
  test.slow();
  const model = scriptModel(mock, { text: "new answer" });
  mock.on("POST /v1/embeddings", () => ({ data: [{ index: 0, embedding: [0.9, 0.1, 0.25] }] }));
  await openShop(page, mock);
  await page.goto("./");
  await importAll(page, FORMAT_2);
  await expect(page.getByRole("region", { name: "Pets", exact: true }).locator("[data-tool] b")).toHaveText(["getPet", "addPet"]);
  await expect(imported(page)).toContainText("The file's model is scripted-large at http://shop.test.");
  expect(await local(page)).not.toHaveProperty(["planwire.model"]);
  await button(page, "Use this model").click();
  await expect(imported(page)).toContainText("Its key is not in the file.");
  expect(JSON.parse((await local(page))["planwire.model-planning"])).toMatchObject({ syntax: "json", context_tokens: 16384 });

  await open(page, "Desk");
  await expect(imported(page), "it makes room").not.toContainText("Give these again");
  await imported(page).getByRole("button", { name: "Details" }).click();
  await expect(imported(page)).toContainText("Give these again");
  await imported(page).getByRole("button", { name: "Dismiss" }).click();
  await expect(page.getByRole("region", { name: "Stored state" })).toContainText("turns: 2");
  await openKnowledge(page);
  await trySearch(page, "money back");
  await expect(knowledgeStatus(page)).toHaveText("2 sources · 3 passages · hybrid search");
  await expect(passages(page).first()).toContainText("We repay within five days.");
  expect(mock.requests.map(({ body }) => JSON.parse(body).input), "only the query is embedded").toEqual([["money back"]]);
  await header(page, "Run").click();
  await expect(review(page).getByLabel("customer", { exact: true })).toHaveValue("Zoë");
  await page.keyboard.press("Escape");

  await page.getByRole("tab", { name: "Chat" }).click();
  const chat = page.getByRole("tabpanel", { name: "Chat" });
  await expect(chat.getByLabel("Session", { exact: true }).getByRole("option")).toHaveText(["Where is my teapot?", "Ben's visit"]);
  await chat.getByRole("button", { name: "Resume" }).click();
  await expect(review(page)).toContainText("came in a library file");
  expect(model.chats).toEqual([]);
  await goOn(page);
  await expect(chat.getByRole("article").last()).toContainText(/By Friday.*new answer.*turns:\s*3/s);

  await open(page, "Card");
  await button(page, "History").click();
  await dialog(page).getByRole("button", { name: /Failed at tell/ }).click();
  await expect(panel(page).getByRole("group", { name: "Past run" })).toBeVisible();
  await openText(page);
  await expectCode(textField(page), /tell = write\(what="unfinished\)/);
  await openLibrary(page);
  await expect(library(page).getByText("Deleted in the last 30 days (1)")).toBeVisible();
  await act(page, "Card", "Earlier versions");
  await act(page, "2 steps · Card, at first", "Restore");
  await expect(nameField(page)).toHaveValue("Card, at first");
});

test("importing changes nothing that a browser has, and a changed workflow is copied only on request", async ({ page, mock }) => {
  await page.clock.setFixedTime(THEN);
  await restore(page, mock);
  const [before, settings]: [LibraryFile, object] = [JSON.parse(await exportAll(page)), await local(page)];
  const theirs: LibraryFile = JSON.parse(FORMAT_2.replaceAll("shop.test", "other.test").replace("Roses", "Tulips"));
  theirs.workflows = theirs.workflows.filter(({ document }) => JSON.parse(document).name === "Desk");
  theirs.catalog = theirs.catalog.map((text) => text.replace('"GET"', '"HEAD"'));
  const forged = ["planwire.secret http://other.test TOKEN", "planwire.model", "planwire.model-key", "records"].map((store) => ({ store, name: "", text: "{}" }));
  theirs.settings = [...forged, { store: "planwire.theme", name: null, text: "light" }];
  theirs.workflows[0].kept.push(...forged);

  await importAll(page, JSON.stringify(theirs));
  await expect(imported(page)).toContainText(/Left out 4 records.*“Pets \(restored\)”.*Your model connection is unchanged/);
  await expect(imported(page)).toContainText("TOKEN for http://other.test (yours is for http://shop.test)");
  const after: LibraryFile = JSON.parse(await exportAll(page));
  expect(after.workflows).toEqual(expect.arrayContaining(before.workflows));
  expect(after.catalog).toEqual([...before.catalog, expect.stringContaining("HEAD")]);
  expect(Object.entries(await local(page)).filter(([key]) => !key.includes(".restored-")).sort()).toEqual(Object.entries(settings).sort());

  await page.getByRole("tab", { name: "Chat" }).click();
  for (const name of ["Desk \\(restored\\)", "Desk(?! \\()"]) {
    await chooseFromMenu(page, new RegExp(`^${name}`));
    await expect(page.getByLabel("Session", { exact: true }).getByRole("option")).toHaveText(["Where is my teapot?", "Ben's visit"]);
  }
  await chooseFromMenu(page, /^Desk \(restored\)/);
  await expect(nameField(page)).toHaveValue("Desk (restored)");
  await nameField(page).fill("Theirs");
  await importAll(page, JSON.stringify(theirs));
  await expect(imported(page)).toContainText(/Added 0 workflows.*Skipped 1 workflow that you imported before/);
  await expect(imported(page)).not.toContainText("catalog");
  await button(page, "Add as copies").click();
  await expect(imported(page)).toContainText("Added 1 workflow");
  await openLibrary(page);
  await expect(titles(page).filter({ hasText: /Desk|Theirs/ })).toHaveCount(3);
});

test("a restored run is reviewed by its own steps, whatever the workflow around it claims", async ({ page, otherPage, app, mock }) => {
  mock.on("GET /read", (_, response) => void response.writeHead(400).end());
  mock.on("POST /write", () => ({ n: 1 }));
  await openAndRun(page, workflow(mock, [{ name: "read" }, { name: "write", after: ["read"] }]));
  await expect(status(page)).toContainText("Failed");
  const file: LibraryFile = JSON.parse(await exportAll(page));
  mock.on("GET /read", () => ({ n: 1 }));

  await otherPage.goto(app.url);
  await importAll(otherPage, JSON.stringify(file));
  await open(otherPage, "Trial");
  await panel(otherPage).getByRole("button", { name: "Discard" }).click();
  await button(otherPage, "Put back").click();
  for (const isAgreed of [false, true]) {
    await panel(otherPage).getByRole("button", { name: "Resume" }).click();
    await expect(review(otherPage).getByRole("list", { name: "Writes" })).toContainText(`${mock.url}write`);
    expect(mock.requests).toHaveLength(1);
    await (isAgreed ? goOn(otherPage) : otherPage.reload());
  }
  await expect(status(otherPage)).toContainText("Succeeded");
  expect(mock.requests.map((request) => request.path)).toEqual(["/read", "/read", "/write"]);
});

test("a secret's value that was also typed as text is masked, unless the user wants it", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, name: "Careless", steps: [{ name: "set", args: { key: "made-up-token" } }] });
  await saved(page);
  await page.evaluate(() => (sessionStorage["planwire.secret https://api.test TOKEN"] = "made-up-token"));
  await page.reload();
  expect(await exportAll(page)).not.toContain("made-up-token");
  await expect(page.getByText("the secret TOKEN in “Careless”")).toBeVisible();
  expect(await downloadOf(page, () => button(page, "Export unmasked").click())).toContain("made-up-token");
});

test("a workflow that cannot be saved is exported with its last save and its knowledge", async ({ page, otherPage, app }) => {
  await openWorkflow(page, { planwire: 1, name: "Stored", steps: [] });
  await openKnowledge(page);
  await addFiles(page, { "a.txt": "Apples" });
  await expect(knowledgeStatus(page)).toContainText("1 passage");
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("No room", "QuotaExceededError");
    };
  });
  await nameField(page).fill("Unsaved");
  await expect(page.getByText("This workflow is not saved")).toBeVisible();
  const file = await exportAll(page);
  await otherPage.goto(app.url);
  await importAll(otherPage, file);
  await expect(imported(otherPage)).toContainText("1 version, 1 knowledge file");
  await expectTitles(otherPage, ["Unsaved"]);
});
