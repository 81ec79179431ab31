// A published form, filled in on a phone with no script.

import { AxeBuilder } from "@axe-core/playwright";

import { expect } from "./support/index.ts";
import { test, type OwnServer } from "./support/owner.ts";

test.use({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true });

const properties = {
  full_name: { type: "string", description: "As on your <b>doorbell</b>", minLength: 3 },
  email: { type: "string", format: "email" },
  size: { enum: ["small", "large"], default: "large" },
  gift: { type: "boolean" },
  items: { type: "array", items: { type: "object", properties: { product: { type: "string" }, count: { type: "integer", default: 1 } }, required: ["product"] } },
  photo: { type: "object", properties: { base64: { type: "string" } } },
};

async function publish(server: OwnServer, reply: string) {
  const document = {
    planwire: 2,
    triggers: [{ type: "form", path: "order", reply }],
    input_schema: { type: "object", properties, required: ["full_name", "email"] },
    steps: [{ name: "output_model", args: { greeting: "Hello, {source: input_model.output.full_name}" } }],
  };
  await server.api("workflows", "POST", { id: "order", name: "Order tea", document });
}

async function inputs(server: OwnServer) {
  const { runs } = await server.api<{ runs: { id: string }[] }>("runs");
  return Promise.all(runs.map(async ({ id }) => (await server.api<{ input: unknown }>(`runs/${id}`)).input));
}

test("a fault stands beside its field and keeps the rest, and going back sends nothing twice", async ({ page, server }) => {
  await publish(server, "accepted");
  await page.goto("forms/order");
  const [name, send] = [page.getByRole("textbox", { name: "Full name" }), page.getByRole("button", { name: "Send" })];
  await name.fill("Al");
  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByLabel("Gift").check();
  await page.getByLabel("Product").fill("Assam");
  await page.getByRole("button", { name: "Add another" }).tap();
  await expect(page.getByLabel("Product").nth(1)).toBeFocused();
  await page.keyboard.type("Sencha");
  await page.keyboard.press("Enter");

  await expect(page.getByRole("alert")).toContainText("Full name");
  await expect(name).toHaveAccessibleDescription("As on your <b>doorbell</b> This should have at least 3 characters, but has 2.");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await name.fill("Ada");
  await send.dblclick();
  await expect(page.getByRole("status")).toContainText("Thank you");
  await page.reload();

  await page.getByRole("link", { name: "Send another" }).tap();
  await name.fill("Ben");
  await page.getByLabel("Email").fill("ben@example.com");
  await send.tap();
  await expect(page.getByRole("status")).toContainText("Thank you");
  await page.goBack();
  await expect(name).toHaveValue("Ben");
  await send.tap();
  await expect(page.getByRole("status")).toContainText("Thank you");
  expect(await inputs(server)).toEqual([
    { full_name: "Ben", email: "ben@example.com", size: "large", gift: false },
    { full_name: "Ada", email: "ada@example.com", size: "large", gift: true, items: [{ product: "Assam", count: 1 }, { product: "Sencha", count: 1 }] },
  ]);
});

test("a file goes with it, and a reload shows the same result", async ({ page, server }) => {
  await publish(server, "result");
  await page.goto("forms/order");
  await page.getByLabel("Full name").fill("<i>Ada</i>");
  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByLabel("Photo").setInputFiles({ name: "tür.txt", mimeType: "text/plain", buffer: Buffer.from("Hi") });
  await page.getByRole("button", { name: "Send" }).tap();
  await expect(page.getByRole("definition")).toHaveText("Hello, <i>Ada</i>");
  await page.reload();
  await expect(page.getByRole("definition")).toHaveText("Hello, <i>Ada</i>");
  expect(await inputs(server)).toMatchObject([{ photo: { filename: "tür.txt", content_type: "text/plain", base64: "SGk=" } }]);
});
