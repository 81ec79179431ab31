// The page against a real Ollama. Its model is too small to be right, so this shows CORS, streaming and reply schemas.

import { text } from "node:stream/consumers";

import type { Page, Response } from "@playwright/test";

import { fields } from "./support/canvas.ts";
import { example, expect, openWorkflow, test } from "./support/index.ts";
import { chooseServer, connectModel, openModelDialog, planTask, PROVIDERS } from "./support/model-server.ts";
import type { Chat, Provider } from "./support/model-server.ts";
import { HAS_OLLAMA, OLLAMA_MODEL, serveOllama } from "./support/ollama.ts";
import { goOn, header, panel, region, row, status } from "./support/run.ts";

test.skip(!HAS_OLLAMA, "Ollama is absent. scripts/ollama.sh installs it.");
test.describe.configure({ timeout: 300_000 });

/** The prompt's examples use other tools, so only the schema makes this model open its reply like this. */
const OPENING =
  /^\{\s*"steps"\s*:\s*\[\s*\{\s*"name"\s*:\s*"(get_weather|query_database|send_report_email|output_model)"\s*,\s*"args"/;

async function listModels(page: Page): Promise<void> {
  await page.getByRole("button", { name: "List models" }).click();
}

for (const provider of PROVIDERS) {
  test(`a real model streams a reply that follows our schema, over the ${provider} protocol`, async ({ page }) => {
    const ollama = await serveOllama();
    try {
      await openWorkflow(page, example());
      await openModelDialog(page);
      await chooseServer(page, ollama.url, provider);
      await listModels(page);
      await expect(page.getByLabel("Model", { exact: true })).toHaveValue(OLLAMA_MODEL);
      await page.getByText("How it plans").click();
      await page.getByLabel("Replies as").selectOption("json");
      await page.getByRole("button", { name: "Connect", exact: true }).click();

      await page.getByRole("tab", { name: "Planner" }).click();
      await planTask(page, "Get the weather for the city.");
      await page.getByRole("button", { name: "Attempt 1" }).click();
      // Shown only while part of a reply has arrived and the rest has not.
      await page.waitForFunction(() => document.querySelector(".task-progress")?.textContent?.includes("Writing"));
      const attempt = page.getByRole("group", { name: "Chosen attempt" });
      await expect(attempt.locator("pre:visible")).toHaveText(OPENING, { timeout: 240_000 });
      await expect(attempt).not.toContainText("did not take the reply's schema");
    } finally {
      await page.close();
      await ollama.close();
    }
  });
}

const SLOW = { timeout: 240_000 };
const BRIEF = { temperature: 0, max_tokens: 60 };

/** Starts a run on a real Ollama. `during` gets the chat requests, which grow as the server takes or refuses them. */
async function runOnOllama(page: Page, provider: Provider, workflow: object, during: (chats: Response[]) => Promise<void>) {
  const ollama = await serveOllama();
  try {
    const chats: Response[] = [];
    page.on("response", (response) => {
      if (response.url().startsWith(ollama.url) && response.url().includes("/chat")) chats.push(response);
    });
    await openWorkflow(page, { planwire: 1, ...workflow });
    await connectModel(page, ollama.url, provider, OLLAMA_MODEL);
    await header(page, "Run").click();
    await goOn(page);
    await during(chats);
  } finally {
    await page.close();
    await ollama.close();
  }
}

const bodyOf = (chat: Response): Chat => chat.request().postDataJSON();

for (const provider of PROVIDERS) {
  test(`llm steps share a conversation, fit a schema, stream and report a cut, over ${provider}`, async ({ page }) => {
    // How long so small a model goes on depends on the processor, so the question has a short answer, and room to spare.
    const [question, followUp] = ["What is the capital of France?", "Fill in the form."];
    // No prompt leads to these words, and a reply that the grammar did not shape would need a second attempt.
    const output_schema = fields({ zorp: { type: "string", enum: ["blick", "florn"] } }, ["zorp"]);
    const saved = { first: "source: first.output.text", second: "source: second.output" };
    const steps = [
      { id: "first", name: "llm", args: { prompt: question, conversation: [], ...BRIEF, max_tokens: 400 } },
      {
        id: "second",
        name: "llm",
        args: { prompt: followUp, conversation: "source: first.output.conversation", output_schema, ...BRIEF },
      },
      { id: "save", name: "save_file", args: { file_name: "said.json", file_contents: saved } },
      { id: "story", name: "llm", after: ["save"], args: { prompt: "Write a long story about a fox.", ...BRIEF } },
    ];
    const download = page.waitForEvent("download", SLOW);
    await runOnOllama(page, provider, { steps }, async (chats) => {
      await row(page, "story").click();
      const shown = await page.evaluateHandle(() => {
        const texts = new Set<string>();
        const note = () => texts.add(document.querySelector("[aria-label=Transcript] ol .turn-text")?.textContent ?? "");
        new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
        return texts;
      });
      await expect(status(page)).toContainText("Failed at", SLOW);
      await expect(status(page)).toContainText("Failed at story");
      const { first, second } = JSON.parse(await text(await (await download).createReadStream()));
      await expect(panel(page).getByRole("alert").first()).toContainText("cut off after 60 tokens");

      const talk = [
        { role: "user", content: question },
        { role: "assistant", content: first },
        { role: "user", content: followUp },
      ];
      expect(first).toMatch(/\w/);
      expect(chats.map((chat) => chat.status())).toEqual([200, 200, 200]);
      expect(bodyOf(chats[1]).messages.filter((message) => message.role !== "system")).toEqual(talk);
      expect(second).toEqual({
        zorp: expect.stringMatching(/^(blick|florn)$/),
        conversation: [...talk, { role: "assistant", content: expect.stringContaining(second.zorp) }],
      });

      // The page showed the story's beginning before it had the rest.
      const texts = await shown.evaluate((texts) => [...texts].map((each) => each.trim()).filter(Boolean));
      const whole = texts.at(-1)!;
      expect(texts.filter((each) => each !== whole && whole.startsWith(each))).not.toEqual([]);
    });
  });

  test(`an agent falls back to JSON when the model has no tool calls, over ${provider}`, async ({ page, mock }) => {
    mock.on("GET /weather", () => ({ sky: "clear" }));
    const get_weather = {
      name: "get_weather",
      description: "Get a city's weather.",
      input_schema: fields({ city: { type: "string", enum: ["Oslo", "Rome"] }, unit: { type: "string" } }, ["city", "unit"]),
      http: { method: "GET", url: `${mock.url}weather` },
    };
    const helper = {
      name: "helper",
      input_schema: fields({ message: { type: "string" } }, ["message"]),
      output_schema: fields({ umbrella: { type: "boolean" } }, ["umbrella"]),
      agent: { tools: [{ name: "get_weather", fixed: { unit: "C" } }], max_iterations: 2, ...BRIEF },
    };
    const steps = [{ name: "helper", args: { message: "What is the weather in Oslo?" } }];
    await runOnOllama(page, provider, { tools: [get_weather, helper], steps }, async (chats) => {
      // At temperature 0 it opens with a call. Whether it then answers or calls again is its own affair.
      await expect(panel(page)).toContainText(/Succeeded|had no answer after 2 iterations/, SLOW);
      await row(page, "helper").click();
      await expect(region(page, "Transcript")).toContainText(/Calls get_weather/);

      const sent = chats.map((chat) => {
        const { tools, format, response_format } = bodyOf(chat);
        return { status: chat.status(), offersTools: Boolean(tools), isConstrained: Boolean(format ?? response_format) };
      });
      const asJson = { status: 200, offersTools: false, isConstrained: true };
      expect(sent).toEqual([{ status: 400, offersTools: true, isConstrained: false }, asJson, asJson]);
      const [call, result] = bodyOf(chats[2]).messages.slice(-2);
      expect(mock.requests[0].query).toEqual({ city: expect.stringMatching(/^(Oslo|Rome)$/), unit: "C" });
      expect(JSON.parse(call.content)).toEqual({ tool: "get_weather", arguments: { city: mock.requests[0].query.city } });
      expect(result.content).toContain('{"sky":"clear"}');
    });
  });
}

test("the OLLAMA_ORIGINS value that the page prints lets it in", async ({ playwright, launchOptions, staticHost }) => {
  // By default Ollama allows `localhost`, but no name under it.
  const args = launchOptions.args?.map((arg) => arg.replace("EXCLUDE localhost", "EXCLUDE app.localhost"));
  const browser = await playwright.chromium.launch({ ...launchOptions, args });
  let ollama = await serveOllama();
  try {
    const page = await browser.newPage();
    await openWorkflow(page, example(), staticHost.url.replace("127.0.0.1", "app.localhost"));
    await openModelDialog(page);
    await chooseServer(page, ollama.url);
    await listModels(page);
    const setting = await page.getByRole("dialog").getByText(/^OLLAMA_ORIGINS=/).innerText();

    await ollama.close();
    ollama = await serveOllama({ OLLAMA_ORIGINS: setting.split("=")[1] });
    await chooseServer(page, ollama.url);
    await listModels(page);
    await expect(page.getByLabel("Model", { exact: true })).toHaveValue(OLLAMA_MODEL);
  } finally {
    await browser.close();
    await ollama.close();
  }
});
