// The second WebAssembly module: fetched only on need, from any sub-path, and again after a failure.

import type { Page } from "@playwright/test";

import { node } from "./support/canvas.ts";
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
