// The library of apps in the page: Add tools, the palette's search, and the planner's offer.

import type { Locator, Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, test } from "./support/index.ts";
import { connectModel, planReply, planTask, scriptModel } from "./support/model-server.ts";
import { HAS_REAL_APIS, serveGitea } from "./support/real-apis.ts";
import { dialog, expectAccessible } from "./support/run.ts";

const cards = (page: Page) => page.getByRole("list", { name: "Apps" }).getByRole("button");
const card = (page: Page, title: string) => cards(page).filter({ has: page.getByText(title, { exact: true }) });
const addAll = (page: Page) => dialog(page).getByRole("button", { name: /^Add \d+ tools$/ });
const step = (page: Page, tool: string) => page.locator("[data-step]").filter({ hasText: tool });

test.use({ viewport: { width: 1280, height: 800 } });

test("from a first visit, five clicks and the key make a call to a real Gitea", async ({ page }) => {
  test.skip(!HAS_REAL_APIS, "Gitea and Mailpit are not installed. `./dev test` installs them with micromamba.");
  test.setTimeout(120_000);
  const gitea = await serveGitea();
  try {
    await page.goto("./");
    let clicks = 0;
    const click = async (target: Locator) => {
      await expect(target).toBeInViewport();
      await target.click();
      clicks++;
    };
    await click(button(page, "Add tools").first());
    await click(card(page, "Gitea"));
    await expect(page.getByLabel("Server address")).toBeFocused();
    await page.keyboard.insertText(gitea.url);
    await expect(dialog(page)).toContainText(`${gitea.url}user/settings/applications`);
    await page.keyboard.press("Tab");
    await expect(page.getByLabel("Secret GITEA_TOKEN")).toBeFocused();
    await page.keyboard.insertText(gitea.token);
    await click(addAll(page));
    await click(button(page, "Try it"));
    await click(button(page, "Send"));
    await expect(dialog(page).getByRole("region", { name: "Call" })).toContainText("lead@example.com");
    expect(clicks).toBeLessThanOrEqual(5);

    // Gitea lets no page read its description, so that comes as a file, and still gets the app's server and key.
    await page.keyboard.press("Escape");
    await button(page, "Import Gitea again").click();
    await button(page, "Import the whole API").click();
    const url = await dialog(page).getByRole("link", { name: /swagger/ }).getAttribute("href");
    const buffer = Buffer.from(await (await fetch(url!)).arrayBuffer());
    await dialog(page).locator("input[type=file]").setInputFiles({ name: "swagger.json", mimeType: "application/json", buffer });
    await expect(dialog(page)).toContainText(`The first tool calls ${gitea.url}api/v1/`, { timeout: 30_000 });
    await expect(dialog(page)).toContainText("1 secret given");
  } finally {
    await gitea.close();
  }
});

test("apps are searched by name and by operation, and fetched one at a time under a sub-path", async ({ page, staticHost }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(...(request.url().match(/apps\/.*/) ?? [])));
  await page.goto(staticHost.url);
  await expect(button(page, "Add tools").first()).toBeVisible();
  expect(fetched).toEqual([]);
  await button(page, "Add tools").first().click();
  await expect(cards(page)).toHaveCount(12);
  await expectAccessible(page, ".add-tools");
  await page.getByLabel("Search apps").fill("google");
  await expect(card(page, "Google Sheets")).toBeVisible();
  await expect(card(page, "Stripe")).toBeHidden();
  await page.getByLabel("Search apps").fill("reopens");
  await expect(cards(page)).toHaveText([/GitHub.*reopens/, /Gitea.*reopens/]);
  await page.getByLabel("Search apps").fill("slack");
  await card(page, "Slack").click();
  await expect(dialog(page)).toContainText("planwire serve --relay https://slack.com");
  await expect(page.getByLabel(/^Secret SLACK/)).toBeFocused();
  await expectAccessible(page, ".add-tools");
  expect(fetched).toEqual(["apps/index.json", "apps/slack.yaml"]);
});

test("what is typed on opening finds an app, whose form says how to sign in", async ({ page }) => {
  await page.goto("./");
  await button(page, "Add tools").first().click();
  await expect(page.getByLabel("Description, or its URL")).toBeFocused();
  await page.keyboard.insertText("e-mail");
  await expect(card(page, "Airtable")).toBeHidden();
  await card(page, "Gmail").click();
  await expect(dialog(page)).toContainText("with an OAuth client of your own");
});

test("a server's address shows what it calls, and its saved description gets the app's sign-in later too", async ({ page }) => {
  await page.goto("./");
  await button(page, "Add tools").first().click();
  await card(page, "Gitea").click();
  await page.getByLabel("Server address").fill("git.test");
  await expect(dialog(page)).toContainText("The server address should begin with http");
  await expect(addAll(page)).toBeDisabled();
  await page.getByLabel("Server address").fill("https://git.test/tea");
  await expect(dialog(page)).toContainText("The first tool calls https://git.test/tea/api/v1/user");
  await acceptTools(page);

  await button(page, "Add tools").first().click();
  const description = { swagger: "2.0", info: { title: "Gitea API" }, basePath: "/tea/api/v1", paths: { "/orgs": { get: {} } } };
  await dialog(page).locator("input[type=file]").setInputFiles({ name: "saved.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(description)) });
  await expect(dialog(page)).toContainText("The first tool calls https://git.test/tea/api/v1/orgs");
  await expect(page.getByLabel("Secret GITEA_TOKEN")).toBeVisible();
});

test("the palette finds an app that is not added, whose tools with steps can then be tried", async ({ page, mock }) => {
  await page.route("**/v4/spreadsheets/**", (route) =>
    route.fulfill({ json: { range: "A1:B2", values: [["Name", "Age"], ["Ada", 36]] }, headers: { "access-control-allow-origin": "*" } }),
  );
  await page.goto("./");
  await page.getByLabel("Search tools").fill("rows");
  await page.getByRole("button", { name: /^Add Google Sheets/ }).click();
  await page.getByLabel("Base URL").fill(mock.url);
  await acceptTools(page);
  await expect(page.getByRole("button", { name: /^Add Google Sheets/ })).toBeHidden();
  await button(page, "Try sheets_read_rows").click();
  await dialog(page).getByRole("textbox", { name: "spreadsheet" }).fill("one");
  await dialog(page).getByLabel("Secret GOOGLE").fill("made-up-token");
  await button(page, "Send").click();
  await expect(dialog(page).getByRole("region", { name: "Call" })).toContainText("Ada");
});

test("a task that names an app offers to add it, and is then planned with it", async ({ page, mock }) => {
  await page.goto("./");
  await planTask(page, "Drive the truck, and explain the notion of slack");
  await expect(page.getByText("Not possible with these tools.")).toBeVisible();
  await planTask(page, "List the open issues of my GitHub repository");
  await button(page, "Add GitHub and plan").click();
  await expect(step(page, "github_list_issues")).toBeVisible();

  const model = scriptModel(mock, planReply([{ name: "gitea_get_my_profile", args: {} }]));
  await connectModel(page, mock.url);
  await planTask(page, "Who am I on Gitea?");
  await button(page, "Add Gitea and plan").click();
  await page.getByLabel("Server address").fill("https://git.test");
  expect(model.chats).toEqual([]);
  await acceptTools(page);
  await expect(step(page, "gitea_get_my_profile")).toBeVisible();
});

test("the offer can be declined, and then is not made again for that task", async ({ page }) => {
  await page.goto("./");
  await planTask(page, "Post a greeting to slack and to Discord");
  await expect(button(page, "Add Slack and Discord and plan")).toBeVisible();
  await button(page, "Plan without them").click();
  await expect(page.getByText("Not possible with these tools.")).toBeVisible();
  await page.getByLabel("Task", { exact: true }).press("Enter");
  await expect(page.getByText("Not possible with these tools.")).toBeVisible();
});

test("a Postman collection is pasted, and its key is lifted into a secret", async ({ page, mock }) => {
  const collection = {
    info: { name: "Shop", schema: "https://schema.getpostman.com/json/collection/v2.1.0/collection.json" },
    auth: { type: "bearer", bearer: [{ key: "token", value: "made-up-token" }] },
    item: [{ name: "List orders", request: { method: "GET", url: "{{base}}/orders" } }],
  };
  await page.goto("./");
  await button(page, "Add tools").first().click();
  await page.getByLabel("Description, or its URL").fill(JSON.stringify(collection));
  await button(page, "Import").click();
  await page.getByLabel("Base URL").fill(mock.url);
  await expect(dialog(page)).toContainText("A credential was taken out, as the secret TOKEN");
  await acceptTools(page, "Add 1 tool");
  await button(page, "Try list_orders").click();
  const request = page.waitForRequest(`${mock.url}orders`);
  await button(page, "Send").click();
  expect((await request).headers().authorization).toBe("Bearer made-up-token");
});
