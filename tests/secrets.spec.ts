// Where secrets are kept, and where they never go.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { chooseFromMenu, expect, exportedText, openWorkflow, serveMock, test, type Mock } from "./support/index.ts";

const VALUE = "hunter2/+made-up";
const dialog = (page: Page) => page.getByRole("dialog");
const rows = (page: Page) => dialog(page).getByRole("listitem");
const button = (page: Page, name: string | RegExp) => dialog(page).getByRole("button", { name, exact: true });

async function openSecrets(page: Page): Promise<void> {
  await page.goto("./");
  await chooseFromMenu(page, "Secrets…");
}

async function add(page: Page, name: string, origin: string, { remember = false } = {}): Promise<void> {
  await dialog(page).getByLabel("Name").fill(name);
  await dialog(page).getByLabel("Origin").fill(origin);
  await dialog(page).getByLabel("Value").fill(VALUE);
  await dialog(page).getByLabel("Remember on this device").setChecked(remember);
  await button(page, "Add secret").click();
}

async function openAndRun(page: Page, mock: Mock, http: object): Promise<void> {
  const tools = [{ name: "read", http: { method: "GET", url: `${mock.url}read`, ...http } }];
  await openWorkflow(page, { planwire: 1, tools, steps: [{ name: "read" }] });
  await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).click();
}

test("a secret survives a reload, and reaches other tabs only while it is remembered", async ({ page, context }) => {
  await openSecrets(page);
  await add(page, "BAD", "api.test");
  await expect(dialog(page).getByRole("alert")).toContainText("should look like https://");
  await add(page, "FOR_TAB", "https://API.test/v1");
  await add(page, "KEPT", "https://api.test", { remember: true });
  await openSecrets(page);
  await expect(rows(page)).toHaveText([/FOR_TAB.*https:\/\/api.test.*This tab/, /KEPT.*Remembered/]);
  expect(await page.content()).not.toContain(VALUE);
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);

  const other = await context.newPage();
  await openSecrets(other);
  await expect(rows(other)).toHaveText([/KEPT/]);
  await button(other, /^Forget KEPT/).click();
  await expect(rows(page)).toHaveText([/FOR_TAB/]);
  await button(page, /^Forget FOR_TAB/).click();
  await expect(dialog(page)).toContainText("No secrets yet");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(VALUE);
});

test("a replaced value is the one that is sent", async ({ page, mock }) => {
  mock.on("GET /read", () => ({}));
  await page.goto("./");
  await expect(page.getByLabel("Workflow name")).toBeVisible();
  await page.keyboard.press("Control+k");
  await dialog(page).getByRole("combobox").fill("Secrets");
  await page.keyboard.press("Enter");
  await add(page, "KEY", mock.url);
  await button(page, /^Replace KEY/).click();
  await page.keyboard.type("second-value");
  await button(page, "Replace secret").click();
  await page.keyboard.press("Escape");
  await openAndRun(page, mock, { headers: { "x-key": "{secret:KEY}" } });
  await button(page, "Run").click();
  await expect.poll(() => mock.requests[0]?.headers["x-key"]).toBe("second-value");
});

test("an echoed value reaches neither the page, an export nor lasting storage", async ({ page, mock }) => {
  mock.on("GET /read", ({ headers }, response) => {
    response.writeHead(401, { "content-type": "application/json", "x-echo": encodeURIComponent(VALUE) });
    response.end(JSON.stringify({ message: `No ${VALUE}`, [VALUE]: headers.authorization }));
  });
  await openAndRun(page, mock, { basic_auth: "ann:{secret:KEY}" });
  await dialog(page).getByLabel("Secret KEY").fill(VALUE);
  await button(page, "Run").click();
  await expect(page.getByRole("tabpanel", { name: "Run" }).getByRole("alert")).toContainText("No ••••••");
  const encoded = btoa(`ann:${VALUE}`);
  expect(mock.requests[0].headers.authorization).toBe(`Basic ${encoded}`);
  const seen = [await page.content(), await exportedText(page), await page.evaluate(() => JSON.stringify(localStorage))].join();
  for (const spelling of ["hunter2", encoded.slice(6, 14)]) expect(seen).not.toContain(spelling);
});

test("a redirect takes no secret to another origin", async ({ page, mock }) => {
  const elsewhere = await serveMock();
  mock.on("POST /read", (_, response) => void response.writeHead(307, { location: elsewhere.url }).end());
  await openAndRun(page, mock, { method: "POST", fixed: { key: "{secret:KEY}" } });
  await dialog(page).getByLabel("Secret KEY").fill(VALUE);
  await button(page, "Run").click();
  await expect(page.getByRole("tabpanel", { name: "Run" }).getByRole("alert")).toContainText("redirect");
  await elsewhere.close();
  expect([JSON.parse(mock.requests[0].body), elsewhere.requests]).toEqual([{ key: VALUE }, []]);
});
