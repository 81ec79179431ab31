// Trying a tool, from a pasted command or its form to a real call.

import { buffer } from "node:stream/consumers";

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { acceptTools } from "./support/catalog.ts";
import { expect, exportedText, openWorkflow, test, type Mock } from "./support/index.ts";

const dialog = (page: Page) => page.getByRole("dialog");
const press = (page: Page, name: string) => dialog(page).getByRole("button", { name, exact: true }).click();
const status = (page: Page) => dialog(page).getByRole("status", { name: "Call status" });
const response = (page: Page) => dialog(page).getByRole("region", { name: "Response" });

async function paste(page: Page, text: string): Promise<void> {
  await page.goto("./");
  await page.getByRole("complementary", { name: "Tools" }).getByRole("button", { name: "Add tools" }).click();
  await dialog(page).getByLabel("Description, or its URL").fill(text);
  await press(page, "Import");
}

async function tryFromForm(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name: `Edit the tool ${name}` }).click();
  await press(page, "Try");
}

async function openAndTry(page: Page, mock: Mock, http: object = {}): Promise<void> {
  const tools = [{ name: "read", http: { method: "GET", url: `${mock.url}read`, ...http } }];
  await openWorkflow(page, { planwire: 1, tools, steps: [{ name: "read" }] });
  await tryFromForm(page, "read");
}

test("a pasted command becomes an authenticated call, and its reply becomes ports", async ({ page, mock }) => {
  const token = "made-up-token-4711";
  mock.on("POST /v1/orders", ({ headers }) => ({ order_id: 7, total: 12, seen: headers.authorization }));
  await paste(page, `$ curl '${mock.url}v1/orders?dry=true' \\\n -H 'Authorization: Bearer ${token}' -b a=b \\\n -d '{"item": "tea", "count": 2}'`);
  await expect(dialog(page)).toContainText("A page cannot send cookies");
  await acceptTools(page, "Add 1 tool");
  await page.locator('[data-tool="post_orders"]').click();
  await tryFromForm(page, "post_orders");
  await expect(dialog(page).getByRole("textbox", { name: "item" })).toHaveValue("tea");
  await expect(dialog(page)).toContainText(`This is a write. It is really sent, and may change data.POST ${mock.url}v1/orders`);
  expect(mock.requests).toEqual([]);

  await dialog(page).getByRole("button", { name: "Send the write" }).dblclick();
  await expect(response(page)).toContainText('seen: "Bearer ••••••"');
  expect(mock.requests).toMatchObject([
    { query: { dry: "true" }, headers: { authorization: `Bearer ${token}` }, body: '{"item":"tea","count":2}' },
  ]);
  await expect(dialog(page)).toContainText("become the tool's ports: order_id, total, seen");
  await expect(dialog(page).getByRole("button", { name: "Save" })).toBeInViewport();
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  await press(page, "Save");
  await expect(page.locator('[data-step="post_orders"]')).toContainText("order_id");
  expect(await exportedText(page)).not.toContain(token);
});

test("a list of functions is bound to a base URL, and tried from the catalog", async ({ page, mock }) => {
  mock.on("POST /fn/greet", ({ body }) => ({ text: `Hello, ${JSON.parse(body).name}` }));
  const parameters = { type: "object", properties: { name: { type: "string" } }, required: ["name"] };
  await paste(page, JSON.stringify([{ type: "function", function: { name: "greet", parameters } }]));
  await dialog(page).getByLabel("Base URL").fill(`${mock.url}fn`);
  await expect(dialog(page)).toContainText(`${mock.url}fn/greet`);
  await acceptTools(page, "Add 1 tool");
  await page.getByRole("button", { name: "Try greet" }).click();
  await press(page, "Send the write");
  await expect(dialog(page).getByRole("alert")).toContainText("name");
  await dialog(page).getByRole("textbox", { name: "name" }).fill("source: a.output");
  await press(page, "Send the write");
  await expect(response(page)).toContainText("Hello, source: a.output");
});

test("a missing secret is asked for, and a wrong one is replaced on the spot", async ({ page, mock }) => {
  mock.on("GET /read", ({ headers }, reply) => void reply.writeHead(headers["x-key"] === "right-key" ? 204 : 401).end());
  await openAndTry(page, mock, { headers: { "x-key": "{secret:KEY}" } });
  await dialog(page).getByLabel("Secret KEY").fill("wrong-key");
  await press(page, "Send");
  await expect(dialog(page).getByRole("alert")).toContainText("401");
  await dialog(page).getByLabel("Secret KEY").fill("right-key");
  await press(page, "Send");
  await expect(response(page)).toContainText("Status 204");
  await expect(status(page)).toContainText("done");
});

test("text is shown, and a file is offered as a download here and in a run", async ({ page, mock }) => {
  const png = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0xff, 0x00]);
  const downloaded = async () => {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download reply.png (6 bytes)" }).first().click();
    return buffer(await (await download).createReadStream());
  };
  mock.on("GET /read", (_, reply) => void reply.writeHead(200, { "content-type": "text/plain" }).end("<b>pong</b>"));
  await openAndTry(page, mock);
  await press(page, "Send");
  await expect(response(page)).toContainText("<b>pong</b>");
  mock.on("GET /read", (_, reply) => void reply.writeHead(200, { "content-type": "image/png" }).end(png));
  await press(page, "Send");
  expect(await downloaded()).toEqual(png);
  await press(page, "Save");
  await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).click();
  await press(page, "Run");
  expect(await downloaded()).toEqual(png);
});

test("closing the form aborts a call in flight", async ({ page, mock }) => {
  let isAborted = false;
  mock.on("GET /read", (_, reply) => void reply.on("close", () => (isAborted = true)));
  await openAndTry(page, mock);
  await press(page, "Send");
  await expect.poll(() => mock.requests.length).toBe(1);
  await page.keyboard.press("Escape");
  await expect.poll(() => isAborted).toBe(true);
});
