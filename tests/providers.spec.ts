// The model dialog's presets. The services' addresses are answered by the test, and never reached.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { expect, test } from "./support/index.ts";
import { chooseServer, MODELS, openModelDialog } from "./support/model-server.ts";

const field = (page: Page, label: string) => page.getByRole("dialog").getByLabel(label, { exact: label !== "Provider" });
const button = (page: Page, name: string) => page.getByRole("dialog").getByRole("button", { name, exact: true });
const alert = (page: Page) => page.getByRole("dialog").getByRole("alert");

/** Answers every request for an https address with a list of models, and gives those requests. */
async function playServices(page: Page) {
  const asked: { url: string; headers: Record<string, string> }[] = [];
  await page.route(/^https:/, (route) => {
    asked.push({ url: route.request().url(), headers: route.request().headers() });
    return route.fulfill({ json: { data: MODELS.map((id) => ({ id })) }, headers: { "access-control-allow-origin": "*" } });
  });
  return asked;
}

async function listModels(page: Page): Promise<void> {
  await button(page, "List models").click();
  await expect(button(page, MODELS[1])).toBeVisible();
}

test("a preset brings its address and headers, and a key stays with its provider", async ({ page }) => {
  const asked = await playServices(page);
  await page.goto("./");
  await openModelDialog(page);
  await expect(field(page, "Provider").locator("option")).toHaveText([
    ...["Ollama", "LM Studio", "llama.cpp", "OpenAI-compatible"],
    ...["OpenAI", "Anthropic", "Gemini", "OpenRouter", "Azure", "DeepSeek", "Mistral", "Groq", "No model"],
  ]);
  await field(page, "Provider").selectOption("Anthropic");
  // With no address typed it is still this provider's, and not the protocol's default.
  await field(page, "Address").clear();
  await field(page, "API key").fill("made-up-for-anthropic");
  await listModels(page);
  expect(asked).toMatchObject([
    {
      url: "https://api.anthropic.com/v1/models",
      headers: { "x-api-key": "made-up-for-anthropic", "anthropic-dangerous-direct-browser-access": "true" },
    },
  ]);
  await button(page, MODELS[0]).click();
  await button(page, "Connect").click();

  await page.reload();
  await openModelDialog(page);
  await expect(field(page, "Provider")).toHaveValue("anthropic");
  await field(page, "Provider").selectOption("Groq");
  await expect(field(page, "API key")).toHaveValue("");
  await expect(field(page, "Model")).toHaveValue("");
  await listModels(page);
  expect(asked[1].url).toBe("https://api.groq.com/openai/v1/models");
  expect(JSON.stringify(asked[1])).not.toContain("made-up");
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);

  await field(page, "Provider").selectOption("Anthropic");
  await expect(field(page, "API key")).toHaveValue("made-up-for-anthropic");
  await expect(field(page, "Model")).toHaveValue(MODELS[0]);
});

test("Azure takes no key and sends nothing until it has an address", async ({ page }) => {
  const asked = await playServices(page);
  await page.goto("./");
  await openModelDialog(page);
  await field(page, "Provider").selectOption("Azure");
  await expect(field(page, "API key")).toBeDisabled();
  await button(page, "List models").click();
  await expect(alert(page)).toContainText("RESOURCE.openai.azure.com");
  await field(page, "Address").fill("https://mine.openai.azure.com/");
  await field(page, "API key").fill("made-up");
  await listModels(page);
  expect(asked).toMatchObject([{ url: "https://mine.openai.azure.com/openai/v1/models", headers: { "api-key": "made-up" } }]);
});

test("stored settings open under the preset of their address", async ({ page }) => {
  await page.goto("./");
  for (const [provider, url, preset, address] of [
    ["openai", "", "openai", "https://api.openai.com/v1"],
    ["openai", "openrouter.ai/api/v1", "openrouter", "openrouter.ai/api/v1"],
    ["openai", "http://box.local:9/v1", "compatible", "http://box.local:9/v1"],
    ["ollama", "box.local", "ollama", "box.local"],
  ]) {
    await page.evaluate((stored) => localStorage.setItem("planwire.model", stored), JSON.stringify({ provider, url, model: "m" }));
    await page.reload();
    await openModelDialog(page);
    await expect(field(page, "Provider")).toHaveValue(preset);
    await expect(field(page, "Address")).toHaveValue(address);
  }
});

test("a server behind Helmet is not simply called down", async ({ page, mock }) => {
  mock.on("GET /", (_, response) => void response.writeHead(200, { "cross-origin-resource-policy": "same-origin" }).end("Hi"));
  mock.on("GET /v1/models", (_, response) => void response.writeHead(307, { location: "/v1/models" }).end());
  await page.goto("./");
  await openModelDialog(page);
  await chooseServer(page, mock.url, "openai");
  await button(page, "List models").click();
  await expect(alert(page)).toContainText("is up");
  mock.cors = false;
  await button(page, "List models").click();
  await expect(alert(page)).toContainText(/Helmet.*--relay/);
});
