// "When an issue is opened, label it and mail the team": built in the page, and run by a server with no page open.

import type { Page } from "@playwright/test";

import { button, node, title } from "./canvas.ts";
import { acceptTools } from "./catalog.ts";
import { named } from "./connections.ts";
import { expect, nameField, test } from "./index.ts";
import { inspector, openRun, openRuns, runRows } from "./monitor.ts";
import { openAsOwner, type OwnServer } from "./owner.ts";
import { HAS_REAL_APIS, serveGitea, serveMailpit, type Gitea } from "./real-apis.ts";
import { dialog, header, status } from "./run.ts";
import type { Server } from "./servers.ts";
import { openText, textField } from "./text.ts";

const NAME = "Label new issues and mail the team";
const ISSUE = "The export drops “ü”";
const STEPS = `
labels = gitea_add_labels(owner=input.repository.owner.login, repo=input.repository.name, issue_number=input.issue.number, labels=["triage"])
mail = send_mail(account="team", to="team@example.com", subject=f"New issue: {input.issue.title}", text=input.issue.html_url)
`;

async function build(page: Page, gitea: Gitea): Promise<void> {
  await nameField(page).fill(NAME);
  await button(page, "Add tools").first().click();
  await page.getByRole("list", { name: "Apps" }).getByRole("button", { name: /^Gitea/ }).click();
  await page.getByLabel("Server address").fill(gitea.url);
  await expect(dialog(page)).toContainText(`${gitea.url}user/settings/applications`);
  await page.getByLabel("Secret GITEA_TOKEN").fill(gitea.token);
  await acceptTools(page);

  await page.getByRole("searchbox", { name: "Search tools" }).fill("issue opened");
  await page.getByRole("complementary", { name: "Tools" }).getByRole("button", { name: /^Gitea: Issue opened/ }).click();
  await openText(page);
  await expect(textField(page)).toContainText("webhook");
  await textField(page).press("Control+End");
  await page.keyboard.insertText(STEPS);
  await expect(node(page, "mail")).toBeVisible();
}

/** Gives what Gitea needs to call the webhook. */
async function publish(page: Page, smtp: string): Promise<{ url: string; secret: string }> {
  const publishing = page.getByRole("dialog", { name: "Publish this workflow" });
  await header(page, "Publish").click();
  await named(publishing, "Set up account").click();
  const account = page.getByRole("dialog", { name: /^Mail account team/ });
  await account.getByLabel("Server").first().fill(`smtp://${smtp}`);
  await account.getByLabel("Sender").fill("Planwire <planwire@example.com>");
  await named(account, "Save").click();
  await expect(account).toBeHidden();
  await named(publishing, "Publish").click();
  await expect(publishing).toContainText("Published as version 1");
  const shown = (label: string) => publishing.getByLabel(label, { exact: true }).inputValue();
  return { url: await shown("Webhook address"), secret: await shown("Secret") };
}

export function testOpenedIssue(name: string, serve: () => Promise<OwnServer>): void {
  test(name, async ({ page, context }) => {
    test.skip(!HAS_REAL_APIS, "Gitea and Mailpit are not installed. `./dev test` installs them with micromamba.");
    test.setTimeout(180_000);
    const started: Server[] = [];
    const kept = <T extends Server>(server: T) => (started.push(server), server);
    try {
      const gitea = kept(await serveGitea({ webhook: { ALLOWED_HOST_LIST: "loopback" } }));
      const [mailpit, server] = [kept(await serveMailpit()), kept(await serve())];
      await gitea.call("POST", "user/repos", { name: "shop" });
      await gitea.call("POST", "repos/lead/shop/labels", { name: "triage", color: "#5151d8" });

      await openAsOwner(page, server);
      await build(page, gitea);
      const hook = await publish(page, mailpit.smtp);
      await page.close();

      await gitea.call("POST", "repos/lead/shop/hooks", { type: "gitea", active: true, events: ["issues"], config: { ...hook, content_type: "json" } });
      await gitea.call("POST", "repos/lead/shop/issues", { title: ISSUE });
      await expect.poll(() => gitea.call("GET", "repos/lead/shop/issues/1/labels"), { timeout: 60_000 }).toMatchObject([{ name: "triage" }]);
      const mail = { Subject: `New issue: ${ISSUE}`, To: [{ Address: "team@example.com" }], Text: expect.stringContaining(`${gitea.url}lead/shop/issues/1`) };
      await expect.poll(() => mailpit.mails(), { timeout: 30_000 }).toMatchObject([mail]);

      const later = await context.newPage();
      await later.goto(server.url);
      await openRuns(later);
      await expect(runRows(later)).toHaveText([new RegExp(`Succeeded.*${NAME}.*Webhook`)]);
      await openRun(later);
      await expect(status(later)).toContainText("Succeeded");
      for (const id of ["labels", "mail"]) await expect(node(later, id)).toHaveAttribute("data-state", "done");
      const input = inspector(later).getByRole("region", { name: "Input" });
      await input.getByText(/^issue:/).first().click();
      await expect(input).toContainText(ISSUE);
      await title(later, "labels").click();
      await expect(inspector(later).getByRole("region", { name: "Request" })).toContainText(`${gitea.url}api/v1/repos/lead/shop/issues/1/labels`);
      await expect(inspector(later).getByRole("region", { name: "Response" })).toContainText("triage");
      for (const secret of [gitea.token, hook.secret]) expect(await later.content()).not.toContain(secret);

      // Gitea also calls the webhook about the new label, which must start nothing.
      expect(await server.api("runs")).toMatchObject({ runs: [{ status: "succeeded" }] });
      expect(await mailpit.mails()).toHaveLength(1);
    } finally {
      await Promise.all(started.map((server) => server.close()));
    }
  });
}
