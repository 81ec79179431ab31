// The main job on real servers: from their own descriptions and a sentence to the work done.

import { readFileSync } from "node:fs";
import path from "node:path";

import type { Page } from "@playwright/test";

import { button } from "./support/canvas.ts";
import { expect, ROOT, test } from "./support/index.ts";
import { connectModel, planTask, scriptModel } from "./support/model-server.ts";
import { HAS_REAL_APIS, PASSWORD, serveGitea, serveMailpit, type Gitea } from "./support/real-apis.ts";
import { dialog, expectAccessible, header, status } from "./support/run.ts";

/** What a large model answered to this test's prompts, in turn. */
const REPLIES: string[] = JSON.parse(readFileSync(path.join(ROOT, "tests/fixtures/assign-issues.replies.json"), "utf8"));
/** Gitea gives 30 to a page, and never more than 50. */
const ISSUES = 75;

interface Issue {
  number: number;
  state: string;
  assignees: { login: string }[] | null;
}

const isClosed = (number: number) => number % 10 === 0;
const isTaken = (number: number) => number % 3 !== 1;

async function fill(gitea: Gitea): Promise<void> {
  await gitea.call("POST", "orgs", { username: "acme" });
  await gitea.call("POST", "orgs/acme/repos", { name: "web" });
  for (const username of ["dev-a", "dev-c"]) {
    await gitea.call("POST", "admin/users", { username, email: `${username}@example.com`, password: PASSWORD });
    await gitea.call("PUT", `repos/acme/web/collaborators/${username}`, { permission: "write" });
  }
  for (let number = 1; number <= ISSUES; number++) {
    const issue = { title: `Issue ${number}`, closed: isClosed(number), assignees: isTaken(number) ? ["dev-a"] : [] };
    await gitea.call("POST", "repos/acme/web/issues", issue);
  }
}

async function assignees(gitea: Gitea): Promise<Record<number, string>> {
  const pages = [1, 2].map((page) => gitea.call<Issue[]>("GET", `repos/acme/web/issues?state=all&limit=50&page=${page}`));
  const issues = (await Promise.all(pages)).flat();
  return Object.fromEntries(issues.map(({ number, assignees }) => [number, (assignees ?? []).map(({ login }) => login).join()]));
}

/** Neither server lets a page read its description, so it comes as a file. */
async function describe(page: Page, server: string, route: string): Promise<void> {
  const buffer = Buffer.from(await (await fetch(server + route)).arrayBuffer());
  await button(page, "Add tools").first().click();
  await dialog(page).locator("input[type=file]").setInputFiles({ name: "swagger.json", mimeType: "application/json", buffer });
  await page.getByLabel("Base URL").fill(server);
}

async function add(page: Page, count: number): Promise<void> {
  await button(page, `Add ${count} tools`).click();
  await expect(dialog(page)).toBeHidden();
}

test.use({ viewport: { width: 1280, height: 800 } });

test("a sentence assigns every unassigned issue of a real Gitea, beyond the first page too", async ({ page, mock }) => {
  test.skip(!HAS_REAL_APIS, "Gitea and Mailpit are not installed. `./dev test` installs them with micromamba.");
  test.setTimeout(240_000);
  const mailpit = await serveMailpit();
  const gitea = await serveGitea().catch((error) => mailpit.close().then(() => Promise.reject(error)));
  try {
    await fill(gitea);
    const model = scriptModel(mock, ...REPLIES.map((text) => ({ text })));
    await page.goto("./");
    await describe(page, gitea.url, "swagger.v1.json");
    await page.getByRole("radio", { name: /^AuthorizationHeaderToken/ }).check();
    await expect(dialog(page)).toContainText('API tokens must be prepended with "token"');
    await page.getByLabel("Secret AUTHORIZATION_HEADER_TOKEN").fill(`token ${gitea.token}`);
    await add(page, 467);
    await describe(page, mailpit.url, "api/v1/swagger.json");
    await add(page, 25);
    await connectModel(page, mock.url);

    await planTask(page, "Assign every open issue in acme/web that has no assignee to dev-c");
    await expect(page.locator("[data-step]").filter({ hasText: "issueEditIssue" })).toBeVisible();
    await expect(page.locator("[data-step]").filter({ hasText: "issueListIssues" })).toContainText(/all pages/i);
    const prompt = model.chats[0].messages.map(({ content }) => content).join("\n");
    expect(prompt).toMatch(/^issueListIssues\(owner: string.*\) -> \[Issue\]$/m);
    expect(prompt).toMatch(/^issueEditIssue\(.*assignees\?: \[string\]/m);
    expect(Buffer.byteLength(prompt)).toBeLessThan(24_000);
    expect(JSON.stringify(model.chats)).not.toContain(gitea.token);
    await page.getByRole("tab", { name: "Planner" }).click();
    await expect(page.getByRole("group", { name: "Chosen attempt" })).toContainText(/Searched the catalog for the task.*issueListIssues/);
    await expectAccessible(page, ".attempts");

    await header(page, "Run").click();
    await expect(status(page)).toContainText("Succeeded", { timeout: 60_000 });
    await expect(page.getByText(/\d+ warning/)).toBeHidden();
    const numbers = Array.from({ length: ISSUES }, (_, index) => index + 1);
    const wanted = numbers.map((number) => [number, isTaken(number) ? "dev-a" : isClosed(number) ? "" : "dev-c"]);
    expect(await assignees(gitea)).toEqual(Object.fromEntries(wanted));
  } finally {
    await Promise.all([gitea.close(), mailpit.close()]);
  }
});
