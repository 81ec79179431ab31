// Nothing is left out, replaced or doubled in silence: exports, knowledge files, and links that are opened again.

import type { Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { chooseFromMenu, example, expect, exported, nameField, openWorkflow, savedWorkflows, test } from "./support/index.ts";
import { addFiles, knowledge, knowledgeStatus, openKnowledge, passages, trySearch } from "./support/knowledge.ts";
import { downloadOf, importAll, pickFile, saved } from "./support/library.ts";
import { dialog, expectAccessible, header, openAndRun, status } from "./support/run.ts";

const SMALL = { planwire: 1, name: "Small", steps: [{ name: "set", args: { n: 1 } }] };
const OWN_TOOL = { name: "lookup", http: { method: "GET", url: "https://api.test/lookup" } };
const leftOut = (page: Page) => dialog(page).getByRole("region", { name: "Left out" });
const sources = (page: Page) => knowledge(page).getByRole("list", { name: "Sources" }).getByRole("listitem");

async function add(page: Page, files: Record<string, string>): Promise<void> {
  await addFiles(page, files);
  await expect(knowledgeStatus(page)).toContainText("keyword search");
}

async function expectAnswers(page: Page, texts: RegExp[]): Promise<void> {
  await expect(knowledgeStatus(page)).toContainText("keyword search");
  await trySearch(page, "refund");
  await expect(passages(page)).toHaveText(texts);
}

async function drop(page: Page, files: Record<string, string>): Promise<void> {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.locator(".canvas").dispatchEvent("drop", { dataTransfer });
}

test("Export is one click while only sample tools are unused", async ({ page }) => {
  await openWorkflow(page, { ...SMALL, tools: example().tools });
  expect(JSON.parse(await downloadOf(page, () => chooseFromMenu(page, "Export")))).toMatchObject(SMALL);
  await header(page, "Share").click();
  await expect(dialog(page)).toContainText("The link holds the steps");
  await expect(leftOut(page)).toBeHidden();
});

test("Export and Share name unused tools and added files, and include those that are ticked", async ({ page, otherPage }) => {
  await openWorkflow(page, { ...SMALL, tools: [...example().tools!, OWN_TOOL] });
  await openKnowledge(page);
  await add(page, { "policy.md": "A refund takes five days." });
  await chooseFromMenu(page, "Export");
  await expect(leftOut(page)).toContainText(/1 tool that no step calls\s*lookup.*1 knowledge file\s*policy.md/);
  await expectAccessible(page, "dialog");
  await leftOut(page).getByLabel("Include 1 tool").check();
  expect(JSON.parse(await downloadOf(page, () => button(page, "Download file").click()))).toEqual({ ...SMALL, tools: [OWN_TOOL] });

  await header(page, "Share").click();
  const link = dialog(page).getByLabel("Link", { exact: true });
  const without = await link.inputValue();
  for (const box of await leftOut(page).getByRole("checkbox").all()) await box.check();
  await expect(link).not.toHaveValue(without);
  await otherPage.goto(await link.inputValue());
  await expect(otherPage.locator("[data-tool=lookup]")).toBeVisible();
  await openKnowledge(otherPage);
  await trySearch(otherPage, "refund");
  await expect(passages(otherPage)).toHaveText([/five days/]);
  await page.keyboard.press("Escape");
  expect(await exported(page), "the workflow itself is as it was").not.toHaveProperty("knowledge");
});

test("Export names stored state, and offers a file that brings it along", async ({ page, otherPage, app }) => {
  await openAndRun(page, { ...SMALL, steps: [{ name: "set_state", args: { key: "seen", value: 7 } }] });
  await expect(status(page)).toContainText("Succeeded");
  await chooseFromMenu(page, "Export");
  await expect(leftOut(page)).toContainText("1 stored value");
  const file = await downloadOf(page, () => button(page, "Download everything").click());
  await otherPage.goto(app.url);
  await importAll(otherPage, file);
  await chooseFromMenu(otherPage, /^Small/);
  await expect(otherPage.getByRole("region", { name: "Stored state" })).toContainText("seen: 7");
});

test("replacing and removing knowledge files can each be undone, in any order", async ({ page }) => {
  await openWorkflow(page, SMALL);
  await openKnowledge(page);
  await add(page, { "policy.md": "A refund takes five days.", "faq.txt": "No refund on cakes." });
  await add(page, { "policy.md": "A refund takes a month." });
  await expect(knowledge(page)).toContainText("policy.md has replaced the earlier file");
  await button(page, "Remove faq.txt").click();
  await expect(sources(page)).toHaveCount(1);
  await expectAnswers(page, [/a month/]);
  await expectAccessible(page, ".knowledge");
  await button(page, "Undo replacing policy.md").click();
  await expect(knowledge(page)).toContainText("policy.md is back");
  await expectAnswers(page, [/five days/]);
  await button(page, "Undo removing faq.txt").click();
  await expect(sources(page)).toHaveCount(2);
  await page.reload();
  await openKnowledge(page);
  await trySearch(page, "cakes five month");
  await expect(passages(page)).toHaveText([/cakes|five days/, /cakes|five days/]);
});

test("a new version of an included file replaces it in the workflow, and either Undo brings back just the old", async ({ page }) => {
  const [old, fresh] = ["A refund takes five days.", "A refund takes a month."];
  await openWorkflow(page, SMALL);
  await openKnowledge(page);
  await add(page, { "policy.md": old });
  await sources(page).getByRole("checkbox").click();
  await expect(sources(page).getByRole("checkbox")).toBeChecked();
  for (const undo of [button(page, "Undo replacing policy.md"), header(page, "Undo")]) {
    await add(page, { "policy.md": fresh });
    await expect.poll(async () => (await exported(page)).knowledge).toEqual([{ name: "policy.md", text: fresh }]);
    await expectAnswers(page, [/a month/]);
    await undo.click();
    await expect.poll(async () => (await exported(page)).knowledge).toEqual([{ name: "policy.md", text: old }]);
    await expectAnswers(page, [/five days/]);
  }
});

test("dropped files that are no workflows are offered to the knowledge, even of a workflow that was never edited", async ({ page }) => {
  await page.goto("./");
  await expect(page.locator(".gallery")).toBeVisible();
  await drop(page, { "a.md": "# Refunds\nFive days.", "b.CSV": "item,price\nKettle,19\n", "c.txt": "Note: call Ann\nand Ben", "d.html": "<p>Tea</p>" });
  await expect(page.getByText("“a.md”, “b.CSV”, “c.txt”, “d.html” are not workflows")).toBeVisible();
  await button(page, "Add to Knowledge").click();
  await expect(sources(page)).toHaveCount(4);
  await saved(page);
  await page.reload();
  await openKnowledge(page);
  await expect(sources(page)).toHaveCount(4);
  await drop(page, { "plan.md": `Here:\n\`\`\`json\n${JSON.stringify(SMALL)}\n\`\`\`` });
  await expect(nameField(page)).toHaveValue("Small");
});

test("one link or file gives one entry, until that is edited", async ({ page, context }) => {
  await openWorkflow(page, SMALL);
  await openWorkflow(page, SMALL);
  await openWorkflow(page, example());
  await pickFile(page, "small.json", Buffer.from(JSON.stringify(SMALL, null, 2)));
  await expect(nameField(page)).toHaveValue("Small");
  const tab = await context.newPage();
  await openWorkflow(tab, SMALL);
  expect(await savedWorkflows(tab)).toEqual(["Bird report", "Small"]);
  await nameField(tab).fill("Mine");
  await openWorkflow(tab, SMALL);
  await expect.poll(() => savedWorkflows(tab)).toEqual(["Small", "Mine", "Bird report"]);
});
