// Importing cURL commands: which values are saved, whose key a tool sends, and what a step sends unasked.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, exportedText, openWorkflow, test } from "./support/index.ts";

const EMPTY = { planwire: 1, steps: [] };
const ADD_OR_APPLY = /^(Add|Apply) \d/;

const dialog = (page: Page) => page.getByRole("dialog");
const box = (page: Page, label: string) => page.getByRole("checkbox", { name: `Secret: ${label}`, exact: true });
const values = (page: Page) => page.getByRole("list", { name: "Values in the command" }).getByRole("listitem");

async function describe(page: Page, command: string): Promise<void> {
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(command);
  await button(page, "Import").click();
}

async function add(page: Page, command: string): Promise<void> {
  await describe(page, command);
  await acceptTools(page, ADD_OR_APPLY);
}

/** Makes a step of each tool, and runs them past the review. */
async function run(page: Page, ...tools: string[]): Promise<void> {
  for (const tool of tools) await page.locator(`[data-tool="${tool}"]`).click();
  await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).first().click();
  await dialog(page).getByRole("button", { name: "Run", exact: true }).click();
}

test.beforeEach(({ page }) => openWorkflow(page, EMPTY));

test("every value is shown, likely keys are marked, and the user has the last word", async ({ page, mock }) => {
  const pathKey = "4f1c9a7be2d04c58a1b3e6f0";
  mock.on(`POST /v6/${pathKey}/rates`, () => ({}));
  const url = `${mock.url.replace("//", "//ann:sesame@")}v6/${pathKey}/rates?authkey=barley&code=x7k2pq&key=ab12&team=heron`;
  await describe(page, `curl '${url}' -H 'X-Api-Key: millet' -b sid=quinoa --json '{"password": "spelt", "note": "say oatmeal"}'`);
  for (const label of ["path.2", "query.authkey", "query.code", "query.key", "header.X-Api-Key", "login.password", "body.password"]) {
    await expect(box(page, label)).toBeChecked();
  }
  await expect(values(page).filter({ hasText: "quinoa" })).toContainText("Neither sent nor saved");
  await expect(values(page).filter({ hasText: "heron" })).toContainText("Saved in the tool");
  await expect(button(page, "Add 1 tool")).toBeInViewport();
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);

  await box(page, "query.team").check();
  await expect(values(page).filter({ hasText: "heron" })).toContainText("Kept as the secret TEAM");
  await expect(box(page, "query.team")).toBeFocused();
  await box(page, "query.code").uncheck();
  await page.getByLabel("A secret inside a longer value").fill("oatmeal");
  await button(page, "Mark as secret").click();
  await expect(values(page).filter({ hasText: "oatmeal" })).toContainText("In part the secret");
  await acceptTools(page, ADD_OR_APPLY);

  await run(page, "post_rates");
  await expect.poll(() => mock.requests).toMatchObject([
    {
      query: { authkey: "barley", code: "x7k2pq", key: "ab12", team: "heron" },
      headers: { "x-api-key": "millet", authorization: `Basic ${btoa("ann:sesame")}` },
      body: '{"password":"spelt","note":"say oatmeal"}',
    },
  ]);
  const file = await exportedText(page);
  for (const key of [pathKey, "sesame", "barley", "ab12", "heron", "millet", "quinoa", "spelt", "oatmeal"]) expect(file).not.toContain(key);
  expect(file).toContain("x7k2pq");
});

test("two commands for one host each keep their own key", async ({ page, mock, context }) => {
  mock.on("GET /orders", () => ({}));
  const command = (key: string) => `curl ${mock.url}orders -H 'Authorization: Bearer ${key}'`;
  await add(page, command("first-key"));
  await describe(page, command("first-key"));
  await expect(dialog(page)).toContainText("Nothing has changed");
  await page.keyboard.press("Escape");
  await add(page, command("second-key"));
  await run(page, "get_orders", "get_orders_2");
  await expect.poll(() => mock.requests.map(({ headers }) => headers.authorization).sort()).toEqual(["Bearer first-key", "Bearer second-key"]);

  // Another tab has the tools, and not their keys.
  const other = await context.newPage();
  await openWorkflow(other, EMPTY);
  await expect(other.locator('[data-tool="get_orders_2"]')).toBeVisible();
  await describe(other, command("third-key"));
  await expect(values(other).filter({ hasText: "third-key" })).toContainText("TOKEN_3");
});

test("a step sends the command's values, and a later command is another tool", async ({ page, mock }) => {
  mock.on("GET /users", () => ({}));
  mock.on("GET /users/42", () => ({}));
  await add(page, `curl '${mock.url}users?units=metric' -H 'Title: Grüße €'`);
  await page.locator('[data-tool="get_users"]').click();
  await expect(page.getByPlaceholder('Default: "metric"')).toBeVisible();
  await add(page, `curl ${mock.url}users/42`);
  await run(page, "get_users_2");
  const title = Buffer.from("Grüße €").toString("latin1");
  await expect
    .poll(() => [...mock.requests].sort((one, other) => one.path.length - other.path.length))
    .toMatchObject([{ path: "/users", query: { units: "metric" }, headers: { title } }, { path: "/users/42" }]);
});
