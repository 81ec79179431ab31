// Runs in the page, against real HTTP servers.

import { chooseFromMenu, example, expect, nameField, openWorkflow, serveMock, test, type Mock } from "./support/index.ts";
import { dialog, expectAccessible, goOn, header, hold, openAndRun, panel, region, row, status, workflow } from "./support/run.ts";

test("the bird report runs, shows its calls, fills the outbox and remembers its input", async ({ page, app }) => {
  await openWorkflow(page, example());
  await header(page, "Run").click();
  await dialog(page).getByRole("textbox", { name: "city" }).fill("São Paulo");
  await expectAccessible(page, "dialog");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  await expect(region(page, "Result")).toContainText('city: "São Paulo"');
  await expect(page.locator('[data-step="get_weather"]').getByText(/\d ms|\d s/)).toBeVisible();

  await row(page, "get_weather").click();
  await expect(region(page, "Request")).toContainText(`GET ${app.url}samples/weather?city=S%C3%A3o%20Paulo`);
  await expect(region(page, "Response")).toContainText(/Status 200.*temperature: -?\d/);
  await expectAccessible(page, ".dock-panel");

  const outbox = page.waitForEvent("popup");
  await page.getByRole("link", { name: "Open the sample outbox" }).click();
  await expect((await outbox).locator("body")).toContainText("São Paulo");

  await page.reload();
  await expect(nameField(page)).toHaveValue("Bird report");
  await header(page, "Run").click();
  await expect(dialog(page).getByRole("textbox", { name: "city" })).toHaveValue("São Paulo");
  await expect(dialog(page)).not.toContainText("Hosts");
});

test("a workflow from outside is reviewed once, and its secret is asked for once and never shown", async ({ page, mock }) => {
  mock.on("POST /write", ({ headers }) => ({ echo: headers.authorization }));
  const opened = workflow(mock, [{ name: "write" }], { headers: { Authorization: "Bearer {secret:TOKEN}" } });
  opened.tools = opened.tools?.map((tool) => ({ ...tool, read_only: true }));
  await openWorkflow(page, opened);
  await header(page, "Run").click();
  await expect(dialog(page).getByRole("list", { name: "Hosts" })).toHaveText(new URL(mock.url).origin);
  await expect(dialog(page).getByRole("list", { name: "Writes" })).toContainText(`POST ${mock.url}write`);
  await expect(dialog(page).getByRole("list", { name: "Secrets" })).toContainText("TOKEN");
  await dialog(page).getByRole("button", { name: "Cancel" }).click();
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("Review before running");
  expect(mock.requests).toEqual([]);

  await dialog(page).getByLabel("Secret TOKEN").fill("hunter2");
  await goOn(page);
  await expect(region(page, "Result")).toContainText("Bearer ••••••");
  await row(page, "write").click();
  expect(await page.content()).not.toContain("hunter2");

  await header(page, "Run").click();
  await expect.poll(() => mock.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer hunter2"));
  await expect(status(page)).toContainText("Succeeded");
  await page.getByRole("button", { name: "Forget secrets" }).click();
  await header(page, "Run").click();
  await expect(dialog(page).getByLabel("Secret TOKEN")).toBeVisible();
});

test("an input that is missing or unreadable keeps the dialog open", async ({ page }) => {
  await openAndRun(page, example());
  await expect(dialog(page).getByRole("alert")).toContainText("city");
  await dialog(page).getByRole("textbox", { name: "city" }).fill("Oslo");
  await dialog(page).getByRole("button", { name: "Edit Input as JSON" }).click();
  await dialog(page).getByRole("textbox", { name: "Input as JSON" }).fill('{"city": "Rome"');
  await goOn(page);
  await expect(dialog(page).getByRole("alert")).toContainText("Correct the marked field");
});

test("a request with a secret follows no redirect", async ({ page, mock }) => {
  mock.on("GET /read", (_, response) => void response.writeHead(302, { location: "/elsewhere" }).end());
  await openWorkflow(page, workflow(mock, [{ name: "read" }], { headers: { "x-key": "{secret:KEY}" } }));
  await header(page, "Run").click();
  await dialog(page).getByLabel("Secret KEY").fill("hunter2");
  await goOn(page);
  await expect(panel(page).getByRole("alert")).toContainText("redirect");
  expect(mock.requests.map(({ path }) => path)).toEqual(["/read"]);
});

test("independent steps run at once, and their reader waits", async ({ page, mock }) => {
  const held = hold(mock, "GET /read");
  mock.on("POST /write", () => ({ n: "drifted" }));
  const join = { name: "write", args: { both: ["source: a.output.n", "source: b.output.n"] } };
  await openAndRun(page, workflow(mock, [{ id: "a", name: "read" }, { id: "b", name: "read" }, join]));
  await expect.poll(() => mock.requests.length).toBe(2);
  await expect(row(page, "b")).toContainText("running");
  await expect(row(page, "write")).toContainText("waiting");
  held.release();
  await expect(status(page)).toContainText("Succeeded");
  expect(mock.requests[2]?.body).toBe('{"both":[1,1]}');
  await row(page, "write").click();
  await expect(panel(page)).toContainText("departs from the tool's output schema");
});

const faults: Record<string, [arrange: (mock: Mock) => unknown, message: string]> = {
  "a failing tool": [
    (mock) => mock.on("GET /read", (_, response) => void response.writeHead(500).end('{"error": "<b>Disk</b> full"}')),
    "500: “<b>Disk</b> full”",
  ],
  "an HTML reply": [
    (mock) => mock.on("GET /read", (_, response) => void response.writeHead(200, { "content-type": "text/html" }).end("<p>")),
    "web page (HTML)",
  ],
  "a reply that breaks off": [
    (mock) => mock.on("GET /read", (_, response) => void response.write("{", () => response.socket?.end())),
    "broke",
  ],
  "a server without CORS": [(mock) => (mock.cors = false), "does not let this page read its answers (CORS)"],
  "a server that is down": [(mock) => mock.close(), "Nothing answers at"],
};

for (const [fault, [arrange, message]] of Object.entries(faults)) {
  test(`${fault} fails the run with its cause`, async ({ page, mock }) => {
    await arrange(mock);
    await openAndRun(page, workflow(mock, [{ name: "read" }, { name: "write", after: ["read"] }]));
    await expect(status(page)).toHaveText("Failed at read");
    await expect(panel(page).getByRole("alert")).toContainText(message);
    await expect(row(page, "write")).toContainText("not run");
  });
}

test("a write whose server dies on receiving it has an unknown outcome", async ({ page }) => {
  const dying = await serveMock();
  dying.on("POST /write", () => dying.close());
  await openAndRun(page, workflow(dying, [{ name: "write" }]));
  await expect(row(page, "write")).toContainText("outcome unknown");
});

test("a timeout aborts the request", async ({ page, mock }) => {
  const held = hold(mock, "POST /write");
  await openAndRun(page, workflow(mock, [{ name: "write", timeout_ms: 2000 }]));
  await expect(panel(page).getByRole("alert")).toContainText(/Timed out after 2000 ms.*Outcome unknown/);
  await expect.poll(() => held.aborted).toBe(1);
});

test("Stop aborts the requests and starts no more", async ({ page, mock }) => {
  const [read, write] = [hold(mock, "GET /read"), hold(mock, "POST /write")];
  await openAndRun(page, workflow(mock, [{ name: "read" }, { name: "write" }, { id: "next", name: "read", after: ["read"] }]));
  await expect.poll(() => mock.requests.length).toBe(2);
  await header(page, "Stop").click();
  await expect(status(page)).toHaveText("Stopped. 1 write may have taken effect");
  await expect.poll(() => [read.aborted, write.aborted, mock.requests.length]).toEqual([1, 1, 2]);
  await expect(header(page, "Run")).toBeVisible();
});

test("with errors, Run opens Problems and sends nothing", async ({ page, mock }) => {
  await openWorkflow(page, workflow(mock, [{ name: "write" }, { name: "reed" }]));
  await header(page, "Run").click();
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toBeVisible();
  await expect(page.getByText("Fix the 1 error listed under Problems")).toBeVisible();
  expect(mock.requests).toEqual([]);
});

test("a run stays with its workflow, and with its tab", async ({ page, context, mock }) => {
  const held = hold(mock, "GET /read");
  await openAndRun(page, workflow(mock, [{ name: "read" }]));
  await expect(row(page, "read")).toContainText("running");

  const second = await context.newPage();
  await expect(async () => {
    await second.goto("./");
    await expect(nameField(second)).toHaveValue("Trial", { timeout: 3000 });
    await header(second, "Run").click();
    await expect(second.getByText("This workflow is already running")).toBeVisible({ timeout: 3000 });
  }).toPass();

  await openWorkflow(page, { ...workflow(mock, [{ name: "read" }]), name: "Another" });
  await expect(panel(page)).toContainText("No run yet");
  held.release();
  await expect(page.getByText("The run of “Trial” succeeded.")).toBeVisible();
  await expect(panel(page)).toContainText("No run yet");
  await chooseFromMenu(page, /^Trial/);
  await expect(status(page)).toContainText("Succeeded");
  expect(mock.requests).toHaveLength(1);
});

test("a large reply is drawn a page at a time, with every digit", async ({ page, mock }) => {
  const rows = JSON.stringify(Array.from({ length: 50_000 }, (_, n) => ({ n })));
  mock.on("GET /read", (_, response) => void response.end(`{"n": 9007199254740993, "rows": ${rows}}`));
  await openAndRun(page, workflow(mock, [{ name: "read" }]));
  const result = region(page, "Result");
  await expect(result).toContainText("n: 9007199254740993");
  await result.getByText("50000 items").click();
  await result.getByRole("button", { name: "Show more (49900 left)" }).click();
  await expect(result.getByText("1 field")).toHaveCount(200);
});

test("a key of the input that its schema does not know gets a warning, in a run and in a test case", async ({ page }) => {
  const home = { type: "object", properties: { city: { type: "string" } } };
  await openWorkflow(page, {
    planwire: 1,
    name: "Slip",
    input_schema: { type: "object", properties: { home } },
    steps: [{ name: "output_model", args: { home: "source: input_model.output.home" } }],
    tests: [{ name: "Rain", input: { Home: {} }, expect: { home: {} } }],
  });
  await header(page, "Run").click();
  await dialog(page).getByRole("button", { name: "Fill in home" }).click();
  await dialog(page).getByRole("button", { name: /home as JSON/ }).click();
  await dialog(page).getByLabel("home", { exact: true }).fill('{"City": "Kiel"}');
  await goOn(page);
  await expect(panel(page)).toContainText("The input has home.City, which its schema does not know. Did you mean city?");
  await page.getByRole("tab", { name: /Problems/ }).click();
  await expect(page.getByRole("tabpanel", { name: /Problems/ })).toContainText("In the test case “Rain”: The input has Home");
});
