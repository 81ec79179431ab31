// Publishing from the page, and the page's link to its server.

import type { Page } from "@playwright/test";

import { CLIENT, connections, named, openConnections, playProvider, popupOf, storedElsewhere } from "./support/connections.ts";
import { expect, exportedText, nameField, openWorkflow, type Mock, type Workflow } from "./support/index.ts";
import { act, exportAll, library, openLibrary } from "./support/library.ts";
import { connectModel, planTask, scriptModel } from "./support/model-server.ts";
import { inboxEntries, openRuns } from "./support/monitor.ts";
import { openAsOwner, test, type OwnServer } from "./support/owner.ts";
import { openPublish, publishAs, publishDialog, publishedTag, supplies } from "./support/publishing.ts";
import { HAS_REAL_APIS, PASSWORD, serveGitea } from "./support/real-apis.ts";
import { dialog, expectAccessible, goOn, header, status } from "./support/run.ts";

const HOOK = { type: "webhook", path: "order", reply: "result" };
const serverSignIn = (page: Page) => page.getByRole("dialog", { name: /^Sign the server in to/ });

/** A webhook that answers with what `url` gives for the secret SHOP. */
function shop(url: string, tool: object = {}, hook: object = {}): Workflow {
  const tools = [{ name: "stock", http: { method: "GET", url, headers: { Authorization: "Bearer {secret:SHOP}" } }, ...tool }];
  return { planwire: 2, name: "Orders", triggers: [{ ...HOOK, ...hook }], tools, steps: [{ name: "stock" }] };
}

const call = (server: OwnServer, headers: object = {}) =>
  fetch(`${server.url}hooks/order`, { method: "POST", headers: { "content-type": "application/json", ...headers }, body: "{}" });

const keysSent = (mock: Mock) => mock.requests.filter(({ path }) => path === "/stock").map(({ headers }) => headers.authorization);

test("publishes with a key and a made secret, then pauses, rolls back and unpublishes", async ({ page, server, mock }) => {
  mock.on("GET /stock", () => ({ left: 3 }));
  const form = publishDialog(page);
  const pinned = shop(`${mock.url}stock`, {}, { verify: { scheme: "token", secret: "ORDERS" } });
  pinned.steps[0].pin = { left: 99 };
  await openAsOwner(page, server);
  await openWorkflow(page, pinned);
  await openPublish(page);
  await expect(form.getByRole("list", { name: "What starts it" })).toContainText(`${server.url}hooks/order`);
  await expect(form).toContainText("Pins stay in this browser, so the server really calls stock.");
  await named(form, "Publish").click();
  await expect(form.getByRole("alert")).toContainText("The server lacks SHOP");
  await form.getByLabel("Secret SHOP", { exact: true }).fill("made-up-key-1");
  await expectAccessible(page, "dialog");
  await publishAs(page, 1);
  await expect(form.getByLabel("Webhook address")).toHaveValue(`${server.url}hooks/order`);
  await expectAccessible(page, "dialog");
  const secret = await form.getByLabel("Secret", { exact: true }).inputValue();
  const proof = { authorization: `Bearer ${secret}` };
  expect(await (await call(server, proof)).json()).toEqual({ stock: { left: 3 } });
  await named(form, "Done").click();
  await expect(publishedTag(page)).toHaveText("Live");

  await test.step("an edit changes nothing until it is published, and the server keeps its secrets", async () => {
    await nameField(page).fill("Shop orders");
    await nameField(page).press("Enter");
    await expect(publishedTag(page)).toContainText("changes not published");
    await openPublish(page);
    await expect(supplies(page)).toContainText(/The server has its key.*The server has this webhook's secret/s);
    await named(form, "Replace: Secret SHOP").click();
    await expect(form.getByLabel("Secret SHOP", { exact: true })).toBeFocused();
    await page.keyboard.type("made-up-key-2");
    await publishAs(page, 2);
    await expect(form.getByLabel("Secret", { exact: true })).toBeHidden();
    await call(server, proof);
    expect(keysSent(mock)).toEqual(["Bearer made-up-key-1", "Bearer made-up-key-2"]);
  });

  await test.step("pause, roll back, and a refused delivery", async () => {
    await named(form, "Pause").click();
    await expect(publishedTag(page)).toHaveText("Paused");
    expect((await call(server, proof)).ok).toBe(false);
    await named(form, "Resume").click();
    await form.getByText("Versions", { exact: true }).click();
    await named(form, "Roll back to version 1").click();
    await expect(publishedTag(page)).toHaveText("Live changes not published");
    expect((await call(server)).status).toBe(401);
    await expect(form.getByRole("group", { name: "Orders", exact: true })).toContainText("needs its token");
    await named(form, "Done").click();
  });

  await test.step("a version is restored to the draft, and the library keeps what that replaced", async () => {
    await publishedTag(page).click();
    await expect(named(form, "Publish a new version…")).toBeVisible();
    await form.getByText("Versions", { exact: true }).click();
    await named(form, "Restore to the draft: version 1").click();
    await expect(nameField(page)).toHaveValue("Orders");
    await expect(publishedTag(page)).toHaveText("Live trouble");
    await openPublish(page);
    await expect(named(form, "Replace a secret…")).toBeVisible();
    await named(form, "Done").click();
    await openLibrary(page);
    await act(page, "Orders", "Earlier versions");
    await expect(library(page).getByRole("listitem").first()).toContainText("Shop orders");
    await page.keyboard.press("Escape");
  });

  await test.step("no secret is in what the page stores or exports", async () => {
    const exported = (await exportedText(page)) + (await exportAll(page));
    expect(exported).not.toContain(server.token);
    for (const value of [secret, "made-up-key"]) expect(exported + (await storedElsewhere(page))).not.toContain(value);
    await page.keyboard.press("Escape");
  });

  await test.step("the list of all, from which a version opens as a copy", async () => {
    await openRuns(page, "Published");
    await named(page.getByRole("tabpanel"), "Unpublish").click();
    await named(page.getByRole("tabpanel"), "Yes, unpublish").click();
    await expect(page.getByRole("list", { name: "Published workflows" })).toContainText("Unpublished");
    expect((await call(server, proof)).status).toBe(404);
    await page.getByText("Versions", { exact: true }).click();
    await named(page.getByRole("tabpanel"), "Open a copy of version 2").click();
    await expect(nameField(page)).toHaveValue(/\(version 2\)$/);
    await expect(publishedTag(page)).toBeHidden();
  });
});

test("a planned schedule on the sample tools goes live, and deleting it offers to unpublish", async ({ page, server }) => {
  const form = publishDialog(page);
  await openAsOwner(page, server);
  await planTask(page, "Every weekday at 8, get the weather for Berlin");
  await expect(page.getByText("Draft made without a model.")).toBeVisible();
  await openPublish(page);
  await expect(form).toContainText("with nobody watching");
  await publishAs(page, 1);
  await expect(form).toContainText(/Every weekday at 08:00\s+Next: \w{3} \d+ \w{3} \d{4}, 08:00 \S+/);
  await expect(named(form, "Replace a secret…")).toBeHidden();
  await named(form, "Done").click();

  await openLibrary(page);
  await expect(library(page).getByRole("listitem")).toContainText(["Live"]);
  await named(library(page), "Delete").click();
  await expect(library(page)).toContainText("It is still live on the server");
  await expectAccessible(page, "dialog");
  await named(library(page), "Unpublish").click();
  await expect(library(page)).not.toContainText("still live");
  expect(await server.api("workflows")).toMatchObject([{ standing: "unpublished" }]);
});

test("the dialog says what waits for a person, and that a draft is unfinished", async ({ page, server }) => {
  const form = publishDialog(page);
  const steps = [{ id: "who", name: "ask", args: { question: "Who?" } }, { id: "file", name: "read_file" }, { id: "keep", name: "set", args: { n: 1 }, approve: true }];
  await openAsOwner(page, server);
  await openWorkflow(page, { planwire: 2, draft: { unmatched: ["cheapest"] }, triggers: [{ type: "form", path: "wish" }], steps });
  await openPublish(page);
  await expect(form).toContainText("This draft is unfinished. No tool matched “cheapest”");
  const waits = form.getByRole("list", { name: "What waits in the inbox" }).getByRole("listitem");
  await expect(waits).toHaveText(["who waits for your answer.", "file waits for a file.", "keep waits for your approval."]);
  await expect(form).not.toContainText("nobody watching");
  await publishAs(page, 1);
  await named(form, "Copy").click();
  await expect(form.locator(".to-copy .hint")).not.toBeEmpty();
  expect((await form.getByRole("link", { name: "Open" }).boundingBox())!.y).toBe((await named(form, "Copy").boundingBox())!.y);
});

test("asks a static host nothing until Publish, and then says what to start", async ({ page, staticHost, mock }) => {
  const asked: string[] = [];
  page.on("request", (request) => request.url().includes("/api/") && asked.push(request.url()));
  await openWorkflow(page, shop(`${mock.url}stock`), staticHost.url);
  expect(asked).toEqual([]);
  await openPublish(page);
  await expect(publishDialog(page).getByLabel("Command")).toHaveValue("planwire serve --data planwire-data");
  await expect(publishDialog(page)).toContainText("take this workflow over with Share");
});

test("takes a pasted token, is blocked by errors, outlasts a restart, and forgets the token", async ({ page, server, mock }) => {
  const form = publishDialog(page);
  await openWorkflow(page, { ...shop(`${mock.url}stock`), steps: [{ name: "no_such_tool" }] });
  await openPublish(page);
  await form.getByLabel("Owner's token").fill("not-the-token");
  await page.keyboard.press("Enter");
  await expect(form.getByRole("alert")).toContainText("does not take that token");
  await form.getByLabel("Owner's token").fill(`${server.url}#owner=${server.token}`);
  await page.keyboard.press("Enter");
  await expect(form).toContainText("Fix the 1 error listed under Problems");
  await server.stop();
  await expect(form).toContainText("The server does not answer");
  await server.start();
  await expect(form).not.toContainText("The server does not answer");
  await named(form, "Show problems").click();

  await openConnections(page);
  await named(connections(page), "Forget the owner's token").click();
  expect(await storedElsewhere(page)).not.toContain(server.token);
  await expect(connections(page)).toBeFocused();
  await page.keyboard.press("Escape");
  await openPublish(page);
  await expect(form).toContainText("needs the owner's token");
  await page.evaluate((token) => (location.hash = `owner=${token}`), server.token);
  await expect(form).toContainText("Fix the 1 error");
  expect(page.url()).not.toContain(server.token);
});

test("the page's model goes along, and Stripe's secret is pasted", async ({ page, server, mock }) => {
  scriptModel(mock, { text: "Hello." });
  const stripe = { type: "webhook", path: "paid", verify: { scheme: "stripe", secret: "STRIPE" } };
  await openAsOwner(page, server);
  await openWorkflow(page, { planwire: 2, triggers: [HOOK, stripe], steps: [{ id: "greet", name: "llm", args: { prompt: "Greet." } }] });
  await connectModel(page, mock.url);
  await openPublish(page);
  await expect(supplies(page)).toContainText(`at ${new URL(mock.url).origin}`);
  await named(publishDialog(page), "Publish").click();
  await expect(publishDialog(page).getByRole("alert")).toContainText("Paste the signing secret STRIPE");
  await publishDialog(page).getByLabel("Webhook secret STRIPE", { exact: true }).fill("whsec_made_up");
  await publishAs(page, 1);
  expect(await (await call(server)).text()).toContain("Hello.");
});

test("the server signs in by a code, and again from the inbox, where its run then goes on", async ({ page, server, mock }) => {
  const provider = playProvider(mock);
  mock.on("GET /stock", provider.guard(() => ({ left: 3 })));
  await openAsOwner(page, server);
  await openWorkflow(page, shop(`${mock.url}stock`, { sign_in: { SHOP: provider.addresses } }, { reply: "accepted" }));
  await openPublish(page);
  await named(supplies(page), "Sign the server in").click();
  await serverSignIn(page).getByLabel("With a code").check();
  await serverSignIn(page).getByLabel("Client id").fill(CLIENT.id);
  await named(serverSignIn(page), "Sign in").click();
  await expect(serverSignIn(page).getByLabel("Code", { exact: true })).toHaveValue("WXYZ-1234");
  provider.isDeviceApproved = true;
  await expect(supplies(page)).toContainText("The server is signed in.");
  await publishAs(page, 1);
  await named(publishDialog(page), "Done").click();

  provider.revoke();
  await call(server);
  await openRuns(page, "Inbox");
  await inboxEntries(page).first().click();
  await page.getByRole("button", { name: "Sign the server in again" }).click();
  await expect.poll(() => server.api("runs")).toMatchObject({ runs: [{ status: "succeeded" }], inbox: 0 });
  const stored = await storedElsewhere(page);
  for (const token of provider.issued) expect(stored).not.toContain(token);
});

test("the server signs in to a real Gitea beside the tab, and a run renews its token", async ({ page, server }) => {
  test.skip(!HAS_REAL_APIS, "Gitea is not installed");
  test.setTimeout(120_000);
  const gitea = await serveGitea({ oauth2: { ACCESS_TOKEN_EXPIRATION_TIME: 4, INVALIDATE_REFRESH_TOKENS: true } });
  try {
    const wish = { name: "Planwire", redirect_uris: [`${server.url}callback.html`], confidential_client: false };
    const { client_id } = await gitea.call<{ client_id: string }>("POST", "user/applications/oauth2", wish);
    const sign_in = { SHOP: { authorize_url: "/login/oauth/authorize", token_url: "/login/oauth/access_token", scopes: ["read:user"] } };
    const grant = async (form: ReturnType<typeof dialog>, logsIn: boolean) => {
      const popup = await popupOf(named(form, "Sign in"));
      if (logsIn) {
        await popup.locator("#user_name").fill("lead");
        await popup.locator("#password").fill(PASSWORD);
        await popup.getByRole("button", { name: "Sign In" }).click();
      }
      await popup.getByRole("button", { name: "Authorize Application" }).click({ noWaitAfter: true });
      await expect(form).toBeHidden();
    };
    await openAsOwner(page, server);
    await openWorkflow(page, shop(`${gitea.url}api/v1/user`, { sign_in }));
    await header(page, "Run").click();
    await named(dialog(page), "Sign in").click();
    const own = page.getByRole("dialog", { name: /^Sign in to/ });
    await own.getByLabel("Client id").fill(client_id);
    await grant(own, true);
    const answer = page.waitForRequest("**/api/v1/user");
    await goOn(page);
    await expect(status(page)).toContainText("Succeeded");
    const tabsToken = (await answer).headers().authorization;

    await openPublish(page);
    await expect(supplies(page)).toContainText("This browser's sign-in cannot be shared");
    await named(supplies(page), "Sign the server in").click();
    await expect(serverSignIn(page).getByLabel("Client id")).toHaveValue(client_id);
    await expect(serverSignIn(page)).toContainText("This browser is signed in with this client too");
    await grant(serverSignIn(page), false);
    await publishAs(page, 1);
    await named(publishDialog(page), "Done").click();

    type Listed = { account: { standing: { signed_in: { issued_at_ms: number } } } }[];
    const issued = async () => (await server.api<Listed>("connections"))[0].account.standing.signed_in.issued_at_ms;
    const first = await issued();
    const runAndAsk = async () => (expect(await (await call(server)).json()).toMatchObject({ stock: { login: "lead" } }), issued());
    await expect.poll(runAndAsk, { timeout: 30_000, intervals: [1000] }).toBeGreaterThan(first);

    // As the dialog has warned, Gitea renews only the tokens that it issued last.
    await expect.poll(async () => (await fetch(`${gitea.url}api/v1/user`, { headers: { authorization: tabsToken } })).status).toBe(401);
    await openConnections(page);
    await named(connections(page), "Test: SHOP").click();
    await expect(connections(page).getByRole("list", { name: "Connections", exact: true })).toContainText("Signed out");
    await expect(connections(page).getByRole("list", { name: "The server's connections" })).toContainText("Signed in");
    await runAndAsk();
  } finally {
    await gitea.close();
  }
});
