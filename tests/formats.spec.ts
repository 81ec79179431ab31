// The second WebAssembly module: fetched only on need, from any sub-path, and again after a failure.

import type { Page } from "@playwright/test";

import { fields, node } from "./support/canvas.ts";
import { expect, openWorkflow, test } from "./support/index.ts";

const YAML = "planwire: 1\nsteps:\n  - {name: set, id: from_yaml, args: {country: NO}}\n";

function paste(page: Page, text: string): Promise<void> {
  return page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

test("JSON needs no second module, and YAML fetches it once", async ({ page, staticHost }) => {
  const fetched: string[] = [];
  page.on("request", (request) => request.url().endsWith("formats_bg.wasm") && fetched.push(request.url()));
  await page.goto(staticHost.url);
  await expect(page.getByLabel("Task")).toBeVisible();
  await paste(page, JSON.stringify({ planwire: 1, steps: [{ name: "set" }] }));
  await expect(node(page, "set")).toBeVisible();
  expect(fetched).toEqual([]);

  await paste(page, YAML);
  await expect(node(page, "from_yaml")).toBeVisible();
  await paste(page, "planwire: 1\nsteps: [\n");
  await expect(page.getByText(/The YAML is broken at line/)).toBeVisible();
  expect(fetched).toEqual([`${staticHost.url}formats_bg.wasm`]);
});

for (const file of ["formats.js", "formats_bg.wasm"]) {
  test(`a failed fetch of ${file} is explained, and tried again`, async ({ page }) => {
    await openWorkflow(page, { planwire: 1, steps: [{ name: "set" }] });
    await page.route((url) => url.pathname === `/${file}`, (route) => route.abort(), { times: 1 });
    await paste(page, YAML);
    await expect(page.getByText(/could not be downloaded. Check your connection/)).toBeVisible();
    await paste(page, YAML);
    await expect(node(page, "from_yaml")).toBeVisible();
  });
}

test("an import fetches the second module, and brings its tools", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, steps: [{ name: "set" }] });
  await page.route("**/formats_bg.wasm", (route) => route.abort(), { times: 1 });
  await paste(page, "curl https://pets.test/pets");
  await expect(page.getByText(/could not be downloaded. Check your connection/)).toBeVisible();
  await paste(page, "curl https://pets.test/pets");
  await expect(page.getByRole("list", { name: "Tools to import" })).toContainText("pets");
});

test("a pattern is checked without the second module, Unicode classes and all", async ({ page }) => {
  let fetches = 0;
  page.on("request", (request) => (fetches += Number(request.url().endsWith("formats_bg.wasm"))));
  const checked = (pattern: string, good: string, bad: string) => ({
    planwire: 1,
    tools: [{ name: "greet", input_schema: fields({ who: { type: "string", pattern } }), http: { method: "GET", url: "https://a.test" } }],
    steps: [good, bad].map((who) => ({ name: "greet", id: who, args: { who } })),
  });
  const problems = page.getByRole("tabpanel", { name: "Problems" }).getByText(/pattern/);
  await openWorkflow(page, checked(String.raw`^[\w-]+\d\b`, "agent7", "agent"));
  await page.getByRole("tab", { name: "Problems" }).click();
  await expect(problems).toHaveText([/agent\b/]);

  await paste(page, JSON.stringify(checked(String.raw`^\p{Lu}\p{Ll}+$`, "Ada", "bob")));
  await expect(problems).toHaveText([/bob/]);
  expect(fetches).toBe(0);
});
