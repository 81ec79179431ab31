// The jobs of docs/getting-started.md that begin with an empty workflow, done as that page words them.

import { readFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";

import type { Page } from "@playwright/test";

import { button, node, pick } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, openWorkflow, ROOT, test, type Mock } from "./support/index.ts";
import { addFiles, knowledgeStatus, openKnowledge } from "./support/knowledge.ts";
import { callReply, connectModel, openModelDialog, scriptModel } from "./support/model-server.ts";
import { dialog, header, panel, region, status } from "./support/run.ts";
import { openText, textField } from "./support/text.ts";

const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
const choices = (page: Page) => dialog(page).getByRole("option");

async function addStep(page: Page, tool: string): Promise<void> {
  await page.locator(`[data-tool=${tool}]`).click();
  await expect(page.getByLabel("Step id")).toHaveValue(tool);
}

const NOTE = "Ships in two working days. ".repeat(7);

/** The API knows no part whose number starts with X. */
async function addStockTool(page: Page, mock: Mock): Promise<void> {
  mock.on("GET /stock", ({ query, headers }, response) => {
    if (String(query.sku).startsWith("X")) return void response.writeHead(404).end('{"error": "No such part"}');
    return { sku: query.sku, depot: headers["x-api-key"] === "abc123" ? "North Leeds depot" : "", note: NOTE };
  });
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(`curl '${mock.url}stock?sku=A-1' -H 'X-API-Key: abc123'`);
  await button(page, "Import").click();
  await acceptTools(page, "Add 1 tool");
}

async function expectEveryRowAnswered(page: Page): Promise<void> {
  await header(page, "Run").click();
  const download = page.waitForEvent("download");
  const buffer = Buffer.from("sku,Part name\nA-1,Bolt\nX-2,Nut\nB-22,Washer\nX-4,Pin\nC-5,Clip\n");
  await panel(page).getByLabel("File", { exact: true }).setInputFiles({ name: "parts.csv", mimeType: "text/csv", buffer });
  const answered = (sku: string, name: string) => `${sku},${name},${sku},North Leeds depot,${NOTE},`;
  expect((await text(await (await download).createReadStream())).split("\n")).toEqual([
    "sku,Part name,output.sku,depot,note,error",
    answered("A-1", "Bolt"),
    expect.stringMatching(/^X-2,Nut,,,,.*404.*No such part/),
    answered("B-22", "Washer"),
    expect.stringMatching(/^X-4,Pin,,,,.*404.*No such part/),
    answered("C-5", "Clip"),
    "",
  ]);
  await expect(status(page)).toContainText("with 2 failures");
}

test("an API from cURL is called for each row of a CSV file, and each row is saved with its answer or error", async ({ page, mock }) => {
  test.slow();
  await page.goto("./");
  await page.getByLabel("Search tools").fill("loop");
  await expect(page.getByRole("complementary", { name: "Tools" })).toContainText("For each");
  await page.getByLabel("Search tools").fill("retry");
  await expect(page.getByRole("complementary", { name: "Tools" })).toContainText("When and how");
  await page.getByLabel("Search tools").fill("");
  await addStockTool(page, mock);

  await addStep(page, "read_file");
  await addStep(page, "parse_csv");
  await page.getByRole("button", { name: "Wire from read_file.output.text" }).click();
  await addStep(page, "get_stock");
  const [added, taskBox] = [(await node(page, "get_stock").boundingBox())!, (await button(page, "Plan").boundingBox())!];
  expect(added.y + added.height).toBeLessThan(taskBox.y);
  await button(page, "For each").click();
  await pick(page, "parse_csv.output");
  await page.getByLabel("Go on with the run if this step fails").check();
  await page.getByLabel("Pair each item with its result or error").check();
  await button(page, "Wire sku").click();
  await pick(page, "sku");
  await addStep(page, "to_csv");
  await button(page, "Wire list").click();
  await pick(page, "get_stock.output");
  await addStep(page, "save_file");
  await page.getByLabel("file_name", { exact: true }).fill("stock.csv");
  await button(page, "Wire file_contents").click();
  await pick(page, "to_csv.output");
  await button(page, "Tidy the layout").click();

  await expectEveryRowAnswered(page);
  const depot = region(page, "Result").getByRole("cell", { name: "North Leeds depot" }).first();
  const lines = await depot.evaluate((cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  });
  expect(lines, "lines of a short cell beside a long one").toBe(1);

  await button(page, "Find a step").click();
  await pick(page, "get_stock");
  await button(page, "Wire sku").click();
  await expect(choices(page).nth(0)).toContainText("item.output.sku");
  await expect(choices(page).nth(1)).toContainText("Part name");
});

test("the guide's text does the same job", async ({ page, mock }) => {
  test.slow();
  await page.goto("./");
  await addStockTool(page, mock);
  await openText(page);
  await textField(page).fill(/```python\n(.*?)```/s.exec(readFileSync(path.join(ROOT, "docs/getting-started.md"), "utf8"))![1]);
  await expect(node(page, "stock")).toContainText("paired");
  await expectEveryRowAnswered(page);
});

test("a new agent answers from a file in the chat, and resuming asks for a model that has gone", async ({ page, mock }) => {
  test.slow();
  const model = scriptModel(mock, callReply("search_knowledge", { query: "bonfire" }), { text: "From November." }, { status: 401, text: "No." });
  await page.goto("./");
  await connectModel(page, mock.url);
  await openKnowledge(page);
  await addFiles(page, { "rules.md": "# Bonfires\nBonfires are allowed from November." });
  await expect(knowledgeStatus(page)).toContainText("1 source");
  await page.getByRole("button", { name: /^New agent/ }).click();
  await page.getByLabel("Instructions").fill("Search the documents, and answer from them alone.");
  await button(page, "Allow a tool").click();
  await pick(page, "search_knowledge");
  await button(page, "Done").click();
  await tab(page, "Chat");
  await button(page, "Send messages to agent").click();
  const ask = async (message: string) => {
    await page.getByPlaceholder("Write a message").fill(message);
    await button(page, "Send").click();
  };
  await ask("When may I light a bonfire?");
  await expect(page.getByRole("log")).toContainText("From November.");
  expect(model.chats[1].messages.at(-1)?.content).toContain("Bonfires are allowed");

  await ask("And a barbecue?");
  await expect(page.getByRole("log")).toContainText("No.");
  await tab(page, "Run");
  // The journal holds the agent's memory, which is no call.
  await expect(panel(page).getByRole("form", { name: "Unfinished run" })).toContainText("No call has finished yet");
  await openModelDialog(page);
  await button(page, "Disconnect").click();
  await panel(page).getByRole("button", { name: "Resume" }).click();
  await expect(dialog(page)).toContainText("This workflow asks a model");
});

test("test cases and Try lead to the model dialog, and a long catalog goes below the models", async ({ page }) => {
  const steps = [{ name: "llm", args: { prompt: "Hello" } }];
  await openWorkflow(page, { planwire: 1, steps, tests: [{ expect: { llm: { text: "Hi" } } }] });
  await tab(page, "Tests");
  await button(page, "Run tests").click();
  await expect(dialog(page)).toContainText("This workflow asks a model");
  await page.keyboard.press("Escape");

  const tools = [..."abcdefgh"].map((letter) => ({ name: `greet_${letter}`, workflow: { steps } }));
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(JSON.stringify({ planwire: 1, name: "Greetings", tools, steps: [] }));
  await button(page, "Import").click();
  await acceptTools(page, "Add 8 tools");
  await expect(page.locator(".palette-scroll section")).toContainText(["Models and agents", "Greetings", "Built-in steps"]);
  await page.locator("[data-tool=greet_a]").hover();
  await button(page, "Try greet_a").click();
  await button(page, "Send").click();
  await expect(dialog(page).filter({ hasText: "This workflow asks a model" })).toBeVisible();
});
