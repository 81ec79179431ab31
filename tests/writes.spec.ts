// What the page makes of a write that is redirected or cut off by a gateway, and of a masked reply.

import { expect, test, type Mock } from "./support/index.ts";
import { dialog, goOn, header, openAndRun, panel, row, status, workflow } from "./support/run.ts";
import { openWorkflow } from "./support/workflows.ts";

const seen = (mock: Mock) => mock.requests.map(({ method, path, body }) => `${method} ${path} ${body}`.trim());

for (const [code, then] of [[301, "GET /moved"], [303, "GET /moved"], [307, 'POST /moved {"n":1}']] as const) {
  test(`a POST that gets a ${code} has an unknown outcome, and is not tried again`, async ({ page, mock }) => {
    mock.on("POST /write", (_, response) => void response.writeHead(code, { location: "/moved" }).end());
    for (const method of ["GET", "POST"]) mock.on(`${method} /moved`, () => ({ n: 1 }));
    await openAndRun(page, workflow(mock, [{ name: "write", args: { n: 1 }, retry: { attempts: 3 } }]));
    await expect(panel(page).getByRole("alert")).toContainText(`redirected to ${mock.url}moved`);
    await expect(panel(page).getByRole("alert")).toContainText("Outcome unknown");
    expect(seen(mock)).toEqual(['POST /write {"n":1}', then]);
  });
}

test("after a gateway's timeout and a reload, Resume asks first, with a reply at the limit of depth in the journal", async ({ page, mock }) => {
  const deep = "[".repeat(127) + "]".repeat(127);
  mock.on("GET /read", (_, response) => void response.writeHead(200, { "content-type": "application/json" }).end(deep));
  mock.on("POST /write", (_, response) => void response.writeHead(504).end());
  await openAndRun(page, workflow(mock, [{ name: "read" }, { name: "write", after: ["read"] }]));
  await expect(panel(page).getByRole("alert")).toContainText("Outcome unknown");
  await page.reload();
  await page.getByRole("button", { name: "Resume", exact: true }).first().click();
  await expect(panel(page).getByRole("button", { name: "Send it again" })).toBeVisible();
  expect(seen(mock)).toEqual(["GET /read", "POST /write {}"]);
});

test("a key that is an ordinary word gives a warning, and its mask is not sent on", async ({ page, mock }) => {
  mock.on("GET /read", () => ({ topic: "democracy" }));
  const steps = [{ name: "read" }, { name: "write", args: { text: "source: read.output" } }];
  await openWorkflow(page, workflow(mock, steps, { headers: { "X-Key": "{secret:KEY}" } }));
  await header(page, "Run").click();
  await dialog(page).locator("input[type=password]").fill("demo");
  await goOn(page);
  await expect(status(page)).toContainText("Failed");
  await expect(panel(page).getByRole("alert")).toContainText("holds ••••••");
  await row(page, "read").click();
  await expect(panel(page)).toContainText("ordinary word");
  expect(seen(mock)).toEqual(["GET /read"]);
});
