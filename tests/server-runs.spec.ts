// The Runs screen: its list, a server's run on the canvas, retrying, and the inbox.

import type { Page } from "@playwright/test";

import { button, drag, node, pick, shifted, title } from "./support/canvas.ts";
import { named, storedElsewhere } from "./support/connections.ts";
import { expect, exported, nameField, openWorkflow, savedWorkflows, type Mock, type Step, type Workflow } from "./support/index.ts";
import { downloadOf, saved } from "./support/library.ts";
import { inboxEntries, inspector, openRun, openRuns, runRows, runsLink } from "./support/monitor.ts";
import { openAsOwner, test, type OwnServer } from "./support/owner.ts";
import { dialog, expectAccessible, hold, status, workflow } from "./support/run.ts";

test.use({ viewport: { width: 1280, height: 800 } });

const question = (page: Page) => page.locator("form.run-question");
const filter = (page: Page, name: string) => page.getByRole("group", { name: "Status" }).getByRole("button", { name });
const written = (mock: Mock) => mock.requests.filter(({ path }) => path === "/write").map(({ body }) => JSON.parse(body));
const WHO = "source: input_model.output.who";

/** Publishes `steps` under `name`, which is also its id and the path of its webhook. */
async function publish(server: OwnServer, mock: Mock, name: string, steps: Step[]): Promise<void> {
  const schema = { type: "object", properties: { who: { type: "string" } } };
  const document: Workflow = { ...workflow(mock, steps), planwire: 2, name, input_schema: schema, triggers: [{ type: "webhook", path: name }] };
  document.tools![1].input_schema = schema;
  await server.api("workflows", "POST", { id: name, name, document });
}

async function start(server: OwnServer, name: string, who = "Ada"): Promise<string> {
  const response = await fetch(`${server.url}hooks/${name}`, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ who }) });
  expect(response.status).toBe(202);
  return (await response.json()).run;
}

test("with no server, the screen says what to start", async ({ page, staticHost }) => {
  await page.goto(staticHost.url);
  await runsLink(page).click();
  await expect(page.getByLabel("Command")).toHaveValue(/planwire serve --data/);
  await page.goBack();
  await expect(nameField(page)).toBeVisible();
});

test("the list is live, filtered and paged, and holds still under the keyboard", async ({ page, server, mock }) => {
  await openAsOwner(page, server);
  await page.keyboard.press("Control+k");
  await pick(page, "Runs on the server");
  await expect(page.getByRole("tabpanel")).toContainText("press Publish");

  await publish(server, mock, "broken", [{ id: "get", name: "read" }]);
  await publish(server, mock, "slow", [{ id: "send", name: "write" }]);
  await publish(server, mock, "quick", [{ id: "keep", name: "set", args: { who: WHO } }]);
  const held = hold(mock, "POST /write");
  await start(server, "broken");
  await start(server, "slow");
  await expect(runRows(page)).toHaveText([/Running.*slow.*Run \d+ · Ada/, /Failed.*broken.*Webhook.*get.*404/]);
  await expectAccessible(page, ".app");

  const link = runRows(page).first().getByRole("link");
  await filter(page, "Failed").press("Tab");
  await expect(link).toBeFocused();
  await Promise.all(Array.from({ length: 55 }, () => start(server, "quick")));
  await expect(filter(page, "Succeeded")).toHaveText("Succeeded 55");
  held.release();
  await expect(runRows(page)).toHaveText([/Succeeded.*slow/, /Failed.*broken/]);
  await expect(link).toBeFocused();
  await button(page, "Show the latest").click();
  await expect(runRows(page)).toHaveCount(50);
  await button(page, "Older").click();
  await expect(runRows(page)).toHaveCount(7);

  await filter(page, "Failed").click();
  await expect(runRows(page)).toHaveText([/broken/]);
  await openRun(page);
  await page.getByRole("link", { name: "Back to Runs" }).click();
  await expect(runRows(page).getByRole("link")).toBeFocused();
  await page.getByLabel("Workflow", { exact: true }).selectOption("quick");
  await expect(filter(page, "All")).toHaveText("All 55");
  await button(page, "Show all runs").click();
  await expect(runRows(page)).toHaveCount(50);
});

test("a run is shown live on its own version, and leaves the user's workflows alone", async ({ page, server, mock }) => {
  const save = { id: "save", name: "save_file", args: { file_name: "who is it.txt", file_contents: WHO }, after: ["send"] };
  await publish(server, mock, "greet", [{ id: "send", name: "write", args: { who: WHO } }, save]);
  const held = hold(mock, "POST /write");
  await start(server, "greet", "Zoë");
  await publish(server, mock, "greet", [{ id: "other", name: "write" }]);
  await openAsOwner(page, server);
  await openWorkflow(page, workflow(mock, [{ id: "mine", name: "read" }]));
  await nameField(page).fill("My draft");
  await saved(page);
  await title(page, "mine").hover();
  await page.mouse.wheel(30, 40);
  const [before, view] = [await storedElsewhere(page), await page.locator(".plane").getAttribute("style")];

  await openRuns(page);
  await openRun(page);
  await expect(node(page, "send")).toHaveAttribute("data-state", "running");
  held.release();
  await expect(node(page, "save")).toHaveAttribute("data-state", "done");
  expect(await downloadOf(page, () => button(page, "Download who is it.txt").click())).toBe("Zoë");
  await title(page, "send").click();
  await expect(inspector(page).getByRole("region", { name: "Request" })).toContainText("Zoë");
  await expectAccessible(page, ".app");
  for (const key of ["Delete", "Control+d", "Control+z", "r", "n"]) await page.keyboard.press(key);
  await drag(page, title(page, "send"), await shifted(title(page, "send"), 40, 40));
  await expect(page.locator("[data-step][data-state]")).toHaveCount(2);
  expect([await storedElsewhere(page), written(mock)]).toEqual([before, [{ who: "Zoë" }]]);

  await page.getByRole("link", { name: "Back to Runs" }).click();
  await page.getByRole("link", { name: "Back to Editor" }).click();
  await expect(node(page, "mine")).toBeVisible();
  await expect(page.locator(".plane")).toHaveAttribute("style", view!);
  await button(page, "Undo").click();
  await expect(nameField(page)).toHaveValue("Trial");

  for (const label of ["Open a copy of the workflow", "Open the workflow"]) {
    await openRuns(page);
    await openRun(page);
    await page.reload();
    await button(page, label).click();
    expect((await exported(page)).steps).toMatchObject([{ id: "other" }]);
    await expect.poll(() => savedWorkflows(page)).toHaveLength(2);
  }
});

test("a failed run is retried on its own version, and on a mended one that would repeat a write", async ({ page, server, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  const steps = (who: string): Step[] => [{ id: "send", name: "write", args: { who } }, { id: "get", name: "read", after: ["send"] }];
  await publish(server, mock, "flow", steps("first"));
  const run = await start(server, "flow");
  await openAsOwner(page, server);
  await page.goto(`#run=${run}`);
  await expect(status(page)).toContainText("Failed at get");
  await expect(node(page, "get")).toHaveAttribute("data-state", "failed");
  const reads = mock.requests.length;
  await button(page, "Retry").click();
  await expect.poll(() => mock.requests.length).toBeGreaterThan(reads);
  await expect.poll(() => server.api(`runs/${run}`)).toMatchObject({ row: { status: "failed" } });

  mock.on("GET /read", () => ({ n: 2 }));
  await publish(server, mock, "flow", [...steps("second"), { id: "added", name: "set", args: { n: "source: get.output.n" } }]);
  await button(page, "Retry on version 2").click();
  await expect(dialog(page).getByRole("listitem")).toHaveText(["send was sent already."]);
  await expect(dialog(page).locator(".dialog-actions").getByRole("button")).toHaveText(["Keep them", "Send again"]);
  await named(dialog(page), "Keep them").click();
  await expect(status(page)).toContainText("Succeeded");
  await expect(node(page, "added")).toHaveAttribute("data-state", "done");
  expect(written(mock)).toEqual([{ who: "first" }]);

  await page.goto("#run=999");
  await expect(page.getByRole("main")).toContainText("This run cannot be shown");
});

const people = { id: "list", name: "set", args: { all: ["Ada", "Bo", "Cy", "Di"] } };
const each = { id: "each", name: "write", for_each: "source: list.output.all", concurrency: 1, args: { who: "source: item.output" }, on_error: "continue" };

test("only the failed items are retried, and a waiting run is stopped", async ({ page, server, mock }) => {
  mock.on("POST /write", ({ body }, response) => (body.includes("Bo") ? void response.writeHead(422).end() : { n: 1 }));
  await publish(server, mock, "loop", [people, each]);
  await publish(server, mock, "nap", [{ id: "nap", name: "wait", args: { ms: 3_600_000 } }]);
  await start(server, "nap");
  await start(server, "loop");
  await openAsOwner(page, server);
  await openRuns(page);
  await expect(runRows(page)).toHaveText([/Succeeded.*1 failed item/, /Waiting.*Goes on at/]);
  await openRun(page);
  mock.on("POST /write", () => ({ n: 1 }));
  await button(page, "Retry failed items").click();
  await expect(status(page)).toContainText("Succeeded");
  expect(written(mock).map(({ who }) => who)).toEqual(["Ada", "Bo", "Cy", "Di", "Bo"]);

  await page.goBack();
  await openRun(page, runRows(page).last());
  await button(page, "Stop").click();
  await expect(page.getByRole("region", { name: "Run", exact: true })).toContainText("It was stopped");
  await expect(button(page, "Retry")).toBeVisible();
});

test("calls are approved, edited, skipped and rejected in the inbox, and typing outlasts what else happens", async ({ page, server, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  await publish(server, mock, "loop", [people, { ...each, approve: true }]);
  await publish(server, mock, "quick", [people]);
  await openAsOwner(page, server);
  await start(server, "loop");
  await expect(runsLink(page)).toHaveAccessibleName("Runs 1 in the inbox");
  await openRuns(page, "Inbox");
  const answer = async (who: string, name: string) => {
    await expect(question(page).getByRole("region", { name: "Item" })).toContainText(who);
    await named(question(page), name).click();
  };
  await expect(question(page).getByRole("region", { name: "Request" })).toContainText(`POST ${mock.url}write`);
  await expectAccessible(page, ".app");
  await answer("Ada", "Approve");
  await answer("Bo", "Edit");
  const field = question(page).getByLabel("who", { exact: true });
  await field.fill("Bob");
  const other = await start(server, "loop");
  await start(server, "quick");
  await expect(inboxEntries(page)).toHaveCount(2);
  await server.api(`runs/${other}/stop`, "POST");
  await expect(inboxEntries(page)).toHaveCount(1);
  await expect(field).toBeFocused();
  await page.keyboard.type("by");
  await answer("Bo", "Approve");
  await answer("Cy", "Skip this item");

  await expect(question(page)).toContainText("Di");
  await page.getByRole("link", { name: "Open the run" }).click();
  await expect(node(page, "each")).toHaveAttribute("data-state", "waiting for you");
  await answer("Di", "Reject");
  await expect(status(page)).toContainText("1 item skipped");
  expect(written(mock)).toEqual([{ who: "Ada" }, { who: "Bobby" }]);
  await page.getByRole("link", { name: "Back to Inbox" }).click();
  await expect(page.getByRole("tabpanel")).toContainText("Nothing waits for you");
});

test("the inbox takes an answer and a file, and settles a write that a crash left unknown", async ({ page, server, mock }) => {
  const ask = { id: "ask", name: "ask", args: { question: "Which code?", schema: { type: "string", minLength: 3 } } };
  const file = { id: "file", name: "read_file", after: ["ask"] };
  await publish(server, mock, "flow", [ask, file, { id: "send", name: "write", args: { who: "source: ask.output source: file.output.text" } }]);
  hold(mock, "POST /write");
  const run = await start(server, "flow");
  await openAsOwner(page, server);
  await openRuns(page, "Inbox");
  const field = question(page).getByLabel("answer", { exact: true });
  await field.fill("x");
  await named(question(page), "Answer").click();
  await expect(inboxEntries(page)).toContainText([`Run ${run} · Ada`]);
  await expect(inboxEntries(page)).toContainText(["has a warning"]);
  await expect(field).toHaveValue("x");
  await field.fill("xyz");
  await server.stop();
  await named(question(page), "Answer").click();
  await expect(page.getByText("Your answer was not taken")).toBeVisible();
  await server.start();
  await named(question(page), "Answer").click();
  await question(page).getByLabel("File", { exact: true }).setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("é") });

  await expect.poll(() => written(mock)).toEqual([{ who: "xyz é" }]);
  await server.stop("SIGKILL");
  await server.start();
  await expect(question(page)).toContainText(/Did send take effect.*xyz é/s);
  await named(question(page), "Take it as done").click();
  await expect.poll(() => server.api(`runs/${run}`)).toMatchObject({ row: { status: "succeeded" } });
  expect(written(mock)).toHaveLength(1);
});
