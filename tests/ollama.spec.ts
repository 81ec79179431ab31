// The page against a real Ollama. Its model is too small to plan, so this shows CORS, streaming and the reply schema.

import type { Page } from "@playwright/test";

import { example, expect, openWorkflow, test } from "./support/index.ts";
import { chooseServer, openModelDialog, planTask, PROVIDERS } from "./support/model-server.ts";
import { HAS_OLLAMA, OLLAMA_MODEL, serveOllama } from "./support/ollama.ts";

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
