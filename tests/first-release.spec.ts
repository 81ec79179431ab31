// What the first release's page stored and exported. The fixtures stand for what users have kept: never change them.

import { text } from "node:stream/consumers";

import type { Locator, Page } from "@playwright/test";

import { button, node, title } from "./support/canvas.ts";
import { DUMP, fixture, restore, THEN } from "./support/first-release.ts";
import { chooseFromMenu, expect, exported, exportedText, nameField, test, type Mock } from "./support/index.ts";
import { knowledgeStatus, openKnowledge, passages, trySearch } from "./support/knowledge.ts";
import { act, library, openLibrary, pickFile, titles, type LibraryFile } from "./support/library.ts";
import { openModelDialog, scriptModel, type Chat } from "./support/model-server.ts";
import { dialog, header, panel, region, row, status } from "./support/run.ts";
import { expectCode, rewrite, textField } from "./support/text.ts";

const EVERYTHING = "Everything, Vögel 🐦";

const tab = (page: Page, name: string) => page.getByRole("tab", { name, exact: true }).click();
const press = (within: Locator, name: string) => within.getByRole("button", { name, exact: true }).click();
const sent = (mock: Mock, route: string) => mock.requests.filter((request) => request.path === route);
const written = (mock: Mock) => sent(mock, "/write").map(({ body }) => JSON.parse(body).what);
const transcript = (chat: Chat) => chat.messages.flatMap(({ role, content }) => (role !== "system" && content) || []);

async function downloaded(page: Page, name: string): Promise<string> {
  const download = page.waitForEvent("download");
  await button(page, name).click();
  return text(await (await download).createReadStream());
}

/** What format 1 holds of a library file. */
function asFormat1(file: string) {
  const { workflows }: LibraryFile = JSON.parse(file);
  return workflows.filter((it) => !it.is_deleted).map(({ saved_ms, document }) => ({ saved_ms, document }));
}

async function switchTo(page: Page, name: string): Promise<void> {
  await chooseFromMenu(page, new RegExp(`^${name}`));
  await expect(nameField(page)).toHaveValue(name);
}

test("the release's link, file and library file open whole", async ({ page, otherPage, app }) => {
  await page.goto(`./${new URL(fixture("everything.link")).hash}`);
  await expect(nameField(page)).toHaveValue(EVERYTHING);
  expect(await exportedText(page)).toBe(fixture("everything.json"));
  await chooseFromMenu(page, "New workflow");
  await expect(nameField(page)).toHaveValue("");
  await pickFile(page, "everything.json", Buffer.from(fixture("everything.json")));
  await expect(nameField(page)).toHaveValue(EVERYTHING);
  expect(await exportedText(page)).toBe(fixture("everything.json"));

  await otherPage.goto(app.url);
  await pickFile(otherPage, "library.json", Buffer.from(fixture("library.json")));
  await expect(otherPage.getByText("Added 4 workflows")).toBeVisible();
  await openLibrary(otherPage);
  expect(asFormat1(await downloaded(otherPage, "Export all"))).toEqual(asFormat1(fixture("library.json")));
});

test("layout 6 keeps its workflows, versions, bin, trust, catalog, text draft and settings", async ({ page, mock }) => {
  await page.clock.setFixedTime(THEN);
  await restore(page, mock);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await tab(page, "Text");
  await expectCode(textField(page), /tell = write\(what="unfinished\) after post/);

  await chooseFromMenu(page, "Secrets…");
  await expect(dialog(page).getByRole("listitem")).toHaveText([/FOR_TAB.*shop.test.*This tab/, /TOKEN.*shop.test.*Remembered/]);
  await page.keyboard.press("Escape");
  await openModelDialog(page);
  await expect(dialog(page).getByLabel("Replies as")).toHaveValue("json");
  await expect(dialog(page).getByLabel("Context size, in tokens")).toHaveValue("16384");
  await expect(dialog(page).getByLabel("Let the model call read-only tools")).toBeChecked();
  await expect(dialog(page).getByLabel("Remember the key on this device")).toBeChecked();
  await press(dialog(page), "Close");

  await openLibrary(page);
  await expect(titles(page)).toHaveText(["Card", "Desk", "Orders", EVERYTHING]);
  expect(asFormat1(await downloaded(page, "Export all"))).toEqual(asFormat1(fixture("library.json")));
  await library(page).getByText("Deleted in the last 30 days (1)").click();
  await act(page, "Thrown away", "Put back");
  await expect(titles(page)).toHaveCount(5);
  await act(page, "Card", "Earlier versions");
  await expect(library(page).getByText("3 steps · Card, later")).toBeVisible();
  await act(page, "2 steps · Card, at first", "Restore");
  await expect(nameField(page)).toHaveValue("Card, at first");
  expect(DUMP.stores.documents.map(([, document]) => JSON.parse(document))).toContainEqual(await exported(page));

  await switchTo(page, EVERYTHING);
  await title(page, "list").click();
  await press(page.getByRole("complementary", { name: "Inspector" }), "Run up to here");
  await expect(page.getByRole("dialog", { name: "Review before running" })).toBeVisible();
  await page.keyboard.press("Escape");
  await switchTo(page, "Desk");
  await header(page, "Run").click();
  await expect(dialog(page).getByLabel("customer", { exact: true })).toHaveValue("Zoë");
  await expect(dialog(page)).not.toContainText("Review before running");
  await page.keyboard.press("Escape");

  await chooseFromMenu(page, "New workflow");
  await expect(nameField(page)).toHaveValue("");
  const pets = page.getByRole("region", { name: "Pets", exact: true });
  await expect(pets.locator("[data-tool] b")).toHaveText(["getPet", "addPet"]);
  await pets.locator("[data-tool=getPet]").click();
  const source = JSON.parse(DUMP.stores.catalog[0][1]);
  expect(await exported(page)).toMatchObject({ tools: [source.tools[0]], definitions: source.definitions });
});

test("layout 6's text draft, in the syntax of its day, applies once it is mended", async ({ page, mock }) => {
  await page.clock.setFixedTime(THEN);
  await restore(page, mock);
  await tab(page, "Text");
  await rewrite(textField(page), '"unfinished', '"mended"');
  await expect(node(page, "tell")).toContainText("mended");
});

test("layout 6's unfinished run resumes, and repeats nothing", async ({ page, mock }) => {
  const model = scriptModel(mock, { text: "new answer" });
  await restore(page, mock);
  await switchTo(page, "Orders");
  await press(panel(page), "Resume");
  for (const call of ["pay", /ship/]) await press(panel(page).getByRole("form", { name: call }), "Take it as done");
  await expect(status(page)).toContainText(/Finished in .*, with 1 failure/);
  expect(JSON.parse(await downloaded(page, "Download JSON"))).toEqual({
    rate: "pinned",
    size: "large",
    now: "2026-12-31T12:34:38Z",
    greet: ["old greet Zoë", 201, "R-7"],
    coupon: "The server answered 409: “Used up”",
    pay: "taken as done",
    invoice: "new invoice, as edited",
    pages: [{ said: "old page 1", next: "page 2" }, { said: "new page 2" }],
    each: [
      { reserve: "old reserve cup", ship: "old ship cup" },
      { reserve: "old reserve pot", ship: "taken as done" },
      { reserve: "new reserve jug", ship: "new ship jug" },
    ],
    clerk: "new answer",
    close: "new close for Zoë",
  });
  expect(written(mock).sort()).toEqual(["close for Zoë", "invoice, as edited", "reserve jug", "ship jug"]);
  expect(sent(mock, "/read").map(({ query }) => query.what)).toEqual(["page 2"]);
  expect(model.chats.map(transcript)).toEqual([["Note the order.", '{"said":"old note"}']]);
  expect(model.chats[0].model).toBe("scripted-large");
  expect(sent(mock, "/write")[0].headers.authorization).toBe("Bearer made-up-token");
  expect(sent(mock, "/v1/chat/completions")[0].headers.authorization).toBe("Bearer made-up-key");
});

test("layout 6's partial run resumes as one, and a past run opens with its attempts", async ({ page, mock }) => {
  await restore(page, mock);
  await expect(panel(page)).toContainText("The last partial run is unfinished.");
  await press(panel(page), "Resume");
  await press(panel(page), "Send it again");
  await expect(status(page)).toContainText("Partial run, up to post · Finished");
  expect([sent(mock, "/read"), written(mock)]).toEqual([[], ["post card"]]);

  await button(page, "History").click();
  await dialog(page).getByRole("button", { name: /Failed at tell/ }).click();
  await row(page, "address").click();
  await expect(region(page, "Response")).toContainText("old address");
  await row(page, "tell").click();
  await panel(page).getByText(/Attempt 1.*Slow down/).click();
  await expect(region(page, "Response").first()).toContainText("Status 429");
});

test("layout 6's chats go on, with their memory, stored state, knowledge and traces", async ({ page, mock }) => {
  const model = scriptModel(mock, { text: "new answer" });
  mock.on("POST /v1/embeddings", () => ({ data: [{ index: 0, embedding: [0.9, 0.1, 0.25] }] }));
  await restore(page, mock);
  await switchTo(page, "Desk");
  await expect(page.getByRole("region", { name: "Stored state" })).toContainText("turns: 2");
  await openKnowledge(page);
  await trySearch(page, "money back");
  await expect(knowledgeStatus(page)).toHaveText("2 sources · 3 passages · hybrid search");
  await expect(passages(page).first()).toContainText("We repay within five days.");
  expect(sent(mock, "/v1/embeddings").map(({ body }) => JSON.parse(body))).toMatchObject([{ model: "embedder", input: ["money back"] }]);

  await tab(page, "Chat");
  const chat = page.getByRole("tabpanel", { name: "Chat" });
  const [turns, sessions] = [chat.getByRole("article"), chat.getByLabel("Session", { exact: true })];
  await expect(sessions.getByRole("option")).toHaveText(["Where is my teapot?", "Ben's visit"]);
  await expect(turns).toHaveText([/Where is my teapot.*handoff to orders.*It left on Monday.*Worried/s, /When will it come.*Cut short/s]);
  await press(chat, "Resume");
  await expect(turns.last()).toContainText(/By Friday.*order:\s*1001.*new answer.*turns:\s*3/s);
  expect(model.chats.map(transcript)).toEqual([["Where is my teapot?", "Worried", "When will it come?"]]);

  await chat.getByLabel("Message", { exact: true }).fill("Thanks");
  await press(chat, "Send");
  await expect(turns.nth(2)).toContainText(/order:\s*1001.*turns:\s*4/s);
  expect(model.chats[1].messages[0].content).toContain("You are orders.");
  expect(transcript(model.chats[1])).toEqual([
    'Where is my teapot?\n\n{"customer":"Zoë"}',
    "The conversation is now with orders.",
    '{"said":"old order 1001"}',
    "The state is updated.",
    "It left **on Monday**.",
    'When will it come?\n\n{"customer":"Zoë"}',
    "By Friday.",
    'Thanks\n\n{"customer":"Zoë"}',
  ]);

  await sessions.selectOption("Ben's visit");
  await expect(turns).toHaveText([/Good morning.*Hello, Ben/s]);
  await press(turns, "Trace");
  await expect(panel(page).getByRole("group", { name: "Past run" })).toBeVisible();
  await expect(region(page, "Result")).toContainText("Glad");
});
