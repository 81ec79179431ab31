// Model steps and agents: writing them without JSON, running them, and reading what they did.

import type { Page } from "@playwright/test";

import { button, fields, node, pick, port, title } from "./support/canvas.ts";
import { expect, exported, openWorkflow, test, type Mock, type Workflow } from "./support/index.ts";
import { callReply, chooseServer, connectModel, offeredTools, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, panel, region, row, status } from "./support/run.ts";

const text = { type: "string" };
const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });

function shop(mock: Mock): Workflow {
  mock.on("GET /order", () => ({ total: 40 }));
  mock.on("POST /refund", () => ({ refunded: true }));
  const tools = [
    { name: "get_order", input_schema: fields({ id: text }, ["id"]), http: { method: "GET", url: `${mock.url}order` } },
    {
      name: "refund",
      input_schema: fields({ id: text, customer: text }, ["id", "customer"]),
      http: { method: "POST", url: `${mock.url}refund` },
    },
  ];
  return { planwire: 1, name: "Shop", tools, steps: [] };
}

function desk(mock: Mock): Workflow {
  const workflow = shop(mock);
  const input_schema = fields({ message: text }, ["message"]);
  const tools = ["get_order", { name: "refund", fixed: { customer: "ada" } }];
  workflow.tools!.push(
    { name: "triage", input_schema, agent: { instructions: "Route it.", tools: ["get_order"], handoff: ["orders"] } },
    { name: "orders", description: "Refunds orders.", input_schema, agent: { instructions: "Help.", tools } },
  );
  return { ...workflow, steps: [{ id: "desk", name: "triage", args: { message: "Refund order 7" } }] };
}

test("llm steps are written in the inspector, and run once a model is chosen", async ({ page, mock }) => {
  const model = scriptModel(mock, { text: '{"city": "Oslo"}' }, { text: "About 700,000." });
  await openWorkflow(page, shop(mock));
  const add = page.getByRole("region", { name: "Models and agents" }).locator('[data-tool="llm"]');
  await add.click();
  await inspector(page).getByLabel("prompt", { exact: true }).fill("Name a capital.\nBe brief.");
  await expect(node(page, "llm").locator(".port.in")).toHaveCount(1);
  await inspector(page).getByLabel("The reply is").selectOption("The arguments of refund");
  await expect(port(page, "llm", "out:customer")).toBeAttached();
  await inspector(page).getByLabel("The model may reply in words instead").check();
  await expect(port(page, "llm", "out:called")).toBeAttached();
  await inspector(page).getByLabel("The reply is").selectOption("Fields that I list");
  await expect(port(page, "llm", "out:answer")).toBeAttached();

  await add.click();
  await inspector(page).getByLabel("prompt", { exact: true }).pressSequentially("People in source: llm.ou");
  await page.getByRole("option", { name: /^llm\.output\.answer/ }).click();
  await inspector(page).getByLabel("Conversation", { exact: true }).selectOption("Continue the conversation of llm");
  await expect(port(page, "llm", "out:conversation")).toBeAttached();
  await inspector(page).getByText("Model settings").click();
  await inspector(page).getByLabel("temperature", { exact: true }).fill("0.5");

  await title(page, "llm").click();
  await inspector(page).getByLabel("Field name").fill("city");
  await page.keyboard.press("Enter");
  await expectAccessible(page, ".inspector");
  expect((await exported(page)).steps.map((step) => step.args)).toEqual([
    { prompt: "Name a capital.\nBe brief.", output_schema: fields({ city: text }, ["city"]), conversation: [] },
    { prompt: "People in source: llm.output.city", conversation: "source: llm.output.conversation", temperature: 0.5 },
  ]);

  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("This workflow asks a model");
  await chooseServer(page, mock.url);
  await dialog(page).getByLabel("Model", { exact: true }).fill("scripted-small");
  await page.keyboard.press("Enter");
  await header(page, "Run").click();
  await expect(dialog(page).getByRole("list", { name: "Hosts" })).toHaveText(
    `Your model server, ${new URL(mock.url).origin}`,
  );
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  expect(model.chats[1].model).toBe("scripted-small");
  expect(model.chats[1].messages.map((message) => message.content)).toEqual([
    "Name a capital.\nBe brief.",
    '{"city": "Oslo"}',
    "People in Oslo",
  ]);
});

test("a team of agents is written without JSON, and follows renames", async ({ page, mock }) => {
  await openWorkflow(page, shop(mock));
  await page.getByRole("button", { name: /^New agent/ }).click();
  const form = page.getByRole("dialog", { name: "Edit the agent" });
  const allow = async (tool: string) => {
    await form.getByRole("button", { name: "Allow a tool" }).click();
    await pick(page, tool);
    await expect(form.getByRole("group", { name: tool })).toBeVisible();
  };
  const rename = async (label: string, name: string) => {
    await form.getByLabel(label).last().fill(name);
    await page.keyboard.press("Enter");
  };
  await rename("Agent name", "triage");
  await form.getByLabel("Instructions").fill("Route it.");
  await allow("get_order");
  await form.getByRole("group", { name: "get_order" }).getByLabel("Ask first").check();
  await allow("refund");
  const refund = form.getByRole("group", { name: "refund" });
  await expect(refund.getByLabel("Ask first")).toBeChecked();
  await form.getByText("What it takes").click();
  await form.getByRole("button", { name: "Add a field" }).click();
  await expect(form.getByLabel("Field name").last()).toBeFocused();
  await refund.getByText("Fixed arguments").click();
  await refund.getByRole("button", { name: "Wire customer" }).click();
  await pick(page, "input_model.output.field");
  await rename("Field name", "who");
  await form.getByText("What it takes").click();
  await form.getByText("What it gives").click();
  await form.getByRole("button", { name: "Add a field" }).click();
  await expect(form.getByLabel("Field name").last()).toBeFocused();
  await rename("Field name", "summary");
  await form.getByText("Memory", { exact: true }).click();
  await form.getByRole("button", { name: "Fill in memory.blocks" }).click();
  await form.getByLabel("New field memory.blocks").fill("Tone");
  await page.keyboard.press("Enter");
  await form.getByLabel("memory.blocks.Tone", { exact: true }).fill("Be brief.");
  await form.getByText("Model settings").click();
  await form.getByLabel("tool_calls", { exact: true }).selectOption("json");
  await form.getByLabel("max_iterations", { exact: true }).fill("0");
  await expect(form.getByText("should be a whole number above 0")).toBeInViewport();
  await form.getByLabel("max_iterations", { exact: true }).fill("4");
  await expectAccessible(page, "dialog");

  await form.getByRole("button", { name: "Add an agent" }).click();
  await pick(page, "New agent");
  await expect(form.getByLabel("Instructions")).toHaveValue("");
  await rename("Agent name", "orders");
  await button(page, "Done").click();
  await expect(node(page, "triage").locator(".node-member")).toHaveText([
    "get_order, if approved",
    "refund, if approved",
    "hands off to orders",
  ]);
  await expect(port(page, "triage", "out:summary")).toBeAttached();
  await node(page, "triage").getByRole("button", { name: "hands off to orders" }).click();
  await expect(form.getByLabel("Agent name")).toHaveValue("orders");
  await button(page, "Done").click();

  await button(page, "Edit the tool refund").click();
  await dialog(page).getByLabel("Name", { exact: true }).fill("pay_back");
  await button(page, "Save").click();
  expect((await exported(page)).tools!.find((tool) => tool.name === "triage")).toEqual({
    name: "triage",
    input_schema: fields({ message: text, who: text }, ["message", "who"]),
    output_schema: fields({ summary: text }, ["summary"]),
    agent: {
      instructions: "Route it.",
      tools: [
        { name: "get_order", approve: true },
        { name: "pay_back", fixed: { customer: "source: input_model.output.who" } },
      ],
      handoff: ["orders"],
      memory: { blocks: { Tone: "Be brief." } },
      tool_calls: "json",
      max_iterations: 4,
    },
  });
});

test("a run's transcript streams, asks in plain words, stays text, and outlasts a failure", async ({ page, mock }) => {
  const markup = `<img src="${mock.url}a.png"> ![b](${mock.url}b.png) <b>Done</b>`;
  let release = () => {};
  const hold = new Promise<void>((resolve) => (release = resolve));
  const model = scriptModel(
    mock,
    callReply("handoff", { to: "orders", reason: "It is about a refund." }),
    { text: "", calls: [{ name: "shred", arguments: {} }, { name: "get_order", arguments: { id: "7" } }] },
    callReply("refund", { id: "7" }, "I will refund it."),
    { text: `${markup}${" and so on".repeat(16)}, up to the end`, hold, end: "length" },
  );
  await openWorkflow(page, desk(mock));
  await connectModel(page, mock.url, "openai");
  await header(page, "Run").click();
  await goOn(page);
  await expect(panel(page).getByRole("heading", { name: "Let the agent orders call refund?" })).toBeVisible();
  expect(offeredTools(model.chats[1])).toEqual(["get_order", "refund"]);
  await button(page, "Approve").click();

  const transcript = region(page, "Transcript");
  await expect(transcript).toContainText(markup);
  await expect(transcript).not.toContainText("up to the end");
  await expect(transcript.locator(".turn").last()).toBeInViewport();
  release();
  await expect(status(page)).toContainText("Failed at desk");
  const expectWhole = async () => {
    await expect(transcript.locator(".turn")).toContainText([
      "Refund order 7",
      /triage.*321 tokens in, 45 out/s,
      /Handed off to orders.*It is about a refund/s,
      /orders.*Calls shred, get_order/s,
      /shred.*There is no tool shred/s,
      /get_order.*\{"id":"7"\}.*\{"total":40\}/s,
      "I will refund it.",
      /refund.*\{"refunded":true\}/s,
      "up to the end",
    ]);
    await expect(transcript).toContainText("4 turns · 1284 tokens in, 180 out");
    await expect(transcript.locator("img")).toHaveCount(0);
  };
  // The panel's first line has the cause too, until the details have scrolled back to it.
  await expect(panel(page).getByText("was cut off")).toHaveCount(1);
  await expect(panel(page).getByText("was cut off")).toBeInViewport();
  await expectWhole();
  await expectAccessible(page, ".run-details");

  await page.reload();
  await panel(page).getByRole("button", { name: "History" }).click();
  await page.getByRole("button", { name: /Failed at desk/ }).click();
  await row(page, "desk").click();
  await expectWhole();
  expect(mock.requests.filter((request) => request.path.endsWith(".png"))).toEqual([]);
});
