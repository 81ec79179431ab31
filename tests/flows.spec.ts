// Agentflow's and Aglet's own files: dropped on the page, edited and run.

import { existsSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";

import type { Download, Page } from "@playwright/test";

import { button, pick, title } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, exported, nameField, openWorkflow, ROOT, test } from "./support/index.ts";
import { callReply, connectModel, offeredTools, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, panel, status } from "./support/run.ts";

const DATA = path.join(ROOT, "../shared/data");
const PNG = Buffer.from("89504e470d0a1a0a", "hex");

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const notes = (page: Page) => page.getByRole("region", { name: "Import notes" });

async function drop(page: Page, file: string): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [path.join(DATA, file)], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 400, data });
  }
}

test.beforeEach(async ({ page }) => {
  test.skip(!existsSync(path.join(DATA, "agentflow")) || !existsSync(path.join(DATA, "aglet")), "../shared/data is absent");
  await openWorkflow(page, { planwire: 1, steps: [] });
});

test("an Agentflow flow is dropped, edited and run, and saves its image", async ({ page, mock }) => {
  const calls: Record<string, object> = {
    create_image: { prompt: "A lamp" },
    save_file: { file_name: "lamp.html", file_contents: "<p>Lamp</p>" },
  };
  const model = scriptModel(mock, (chat) => {
    const [name] = offeredTools(chat);
    return name ? callReply(name, calls[name]) : { text: `Reply to ${chat.messages.length}` };
  });
  mock.on("POST /v1/images/generations", () => ({ data: [{ b64_json: PNG.toString("base64") }] }));
  await connectModel(page, mock.url, "openai");

  await drop(page, "agentflow/example_with_variables.json");
  await expect(notes(page)).toContainText("create_image asks your model server");
  await expect(page.getByText("The wiring holds.")).toBeVisible();
  await expectAccessible(page, '[aria-label="Import notes"]');
  await button(page, "Dismiss the notes").click();
  await expect(notes(page)).toBeHidden();
  await button(page, "Find a step").click();
  await pick(page, "task_2");
  await inspector(page).getByRole("textbox", { name: /^prompt/i }).fill("Choose the cheapest idea.");
  expect(await exported(page)).not.toHaveProperty("import_notes");

  const downloads: Download[] = [];
  page.on("download", (download) => downloads.push(download));
  await header(page, "Run").click();
  await expect(dialog(page).getByRole("list", { name: "Writes" })).toContainText("CREATE IMAGE");
  await dialog(page).getByRole("textbox", { name: "market" }).fill("cyclists");
  await dialog(page).getByRole("textbox", { name: "price_point" }).fill("$20");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  await expect(panel(page)).toContainText("Reply to 22");
  expect(model.chats[0].messages[1].content).toContain("targets cyclists at a price point of $20.");
  expect(model.chats[1].messages.at(-1)?.content).toBe("Choose the cheapest idea.");
  await expect.poll(() => downloads.length).toBe(3);
  const [image, ...others] = downloads.map((download) => download.suggestedFilename());
  expect(others).toEqual(["lamp.html", "messages.json"]);
  expect(model.chats[4].messages.at(-1)?.content).toBe(image);
  expect(await buffer(await downloads[0].createReadStream())).toEqual(PNG);
});

test("an Aglet agent takes its tool from the catalog, and is edited and run", async ({ page, mock }) => {
  mock.on("POST /rev", ({ body }) => [...JSON.parse(body).text].reverse().join(""));
  await drop(page, "aglet/not-a-workflow.agent.yaml");
  await expect(page.getByRole("alert")).toContainText("This Aglet agent has no workflow");
  await button(page, "Dismiss").click();
  await drop(page, "aglet/workflow-demo.agent.yaml");
  await expect(notes(page)).toContainText("no tool named rev");

  await button(page, "Add tools").click();
  const tools = [{ name: "rev", http: { method: "POST", url: `${mock.url}rev` } }];
  await page.getByLabel("Description, or its URL").fill(JSON.stringify({ planwire: 1, name: "Mine", tools, steps: [] }));
  await button(page, "Import").click();
  await acceptTools(page, "Add 1 tool");
  await drop(page, "aglet/workflow-demo.agent.yaml");
  await expect(notes(page)).not.toContainText("no tool named");
  await expect(nameField(page)).toHaveValue("workflow-demo");

  await title(page, "output_model").click();
  await inspector(page).getByRole("textbox", { name: "answer", exact: true }).fill("backwards: source: reverse_input_text.output");
  await header(page, "Run").click();
  await dialog(page).getByRole("textbox", { name: "input" }).fill("hello");
  await goOn(page);
  await expect(panel(page)).toContainText("backwards: olleh");
  expect(mock.requests.map((request) => request.body)).toEqual(['{"text":"hello"}']);
});
