// Paged lists: the form, the Text tab, and a `Link` header that the browser hides.

import type { Page } from "@playwright/test";

import { button, fields, node, title } from "./support/canvas.ts";
import { expect, exported, type Mock, openWorkflow, type Step, test, type Workflow } from "./support/index.ts";
import { expectAccessible, goOn, header, openAndRun, panel, region, status } from "./support/run.ts";
import { openText, rewrite, textField } from "./support/text.ts";

test.use({ viewport: { width: 1280, height: 800 } });

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const ITEMS = Array.from({ length: 7 }, (_, id) => ({ id }));

/** Seven items, three to a page, from a server that exposes none of its headers. */
function listing(mock: Mock, paging: object | undefined, steps: Step[]): Workflow {
  mock.on("GET /list", ({ query }, response) => {
    const number = Number(query.page ?? 1);
    response.removeHeader("access-control-expose-headers");
    if (number < 3) response.setHeader("link", `</list?page=${number + 1}>; rel="next"`);
    return ITEMS.slice(3 * number - 3, 3 * number);
  });
  const list = {
    name: "list",
    input_schema: fields(paging ? { page: { type: "integer" } } : {}),
    output_schema: { type: "array" },
    http: { method: "GET", url: `${mock.url}list` },
    paging,
  };
  return { planwire: 1, tools: [list], steps };
}

const BY_PAGE = { by: "page", arg: "page", first: 1 };

test("a stored step is warned of, and All pages reads the whole list with no Link to see", async ({ page, mock }) => {
  const count = { name: "count", args: { list: "source: list.output" } };
  await openWorkflow(page, listing(mock, BY_PAGE, [{ name: "list" }, count]));
  await title(page, "list").click();
  await expect(inspector(page)).toContainText("reads one page of a list");
  await inspector(page).getByLabel("All pages", { exact: true }).check();
  await expect(node(page, "list").locator(".node-tags .tag")).toHaveText(["all pages"]);
  await expect(inspector(page)).not.toContainText("reads one page of a list");
  await expectAccessible(page, ".inspector");

  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  await expect(region(page, "Result")).toContainText("7");
  await expect(node(page, "list")).toContainText("4 pages");
  expect(mock.requests.map(({ query }) => query.page)).toEqual(["1", "2", "3", "4"]);

  await title(page, "list").click();
  await button(page, "Change the cap").click();
  await inspector(page).getByLabel("pages.max", { exact: true }).fill("2");
  await expect(inspector(page).getByText("Page 3", { exact: true })).toBeVisible();
  await header(page, "Run").click();
  await expect(status(page)).toContainText("Failed");
  await expect(panel(page)).toContainText("cap of 2 pages");
});

test("a newly typed call gets all pages, and a stored one keeps to its page", async ({ page, mock }) => {
  await openWorkflow(page, listing(mock, BY_PAGE, [{ name: "list" }]));
  await openText(page);
  await rewrite(textField(page), /$/, "whole = list()\n");
  await expect(node(page, "whole")).toContainText("all pages");
  await rewrite(textField(page), /^(.*)$/s, "first = $1second = list(page=2)\n");
  await expect(node(page, "second")).toBeVisible();
  expect((await exported(page)).steps.map((step) => step.pages)).toEqual([undefined, "all", undefined]);
});

for (const [way, keys] of Object.entries({ repeat: { repeat: { max: 9, link: true } }, pages: { pages: "all" } })) {
  test(`${way} by a Link header that the browser hides fails`, async ({ page, mock }) => {
    await openAndRun(page, listing(mock, undefined, [{ name: "list", ...keys }]));
    await expect(status(page)).toContainText("Failed");
    await expect(panel(page)).toContainText("Access-Control-Expose-Headers");
  });
}
