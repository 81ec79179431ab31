// Enter, Ctrl+Enter, Ctrl+Z and Escape in fields.

import type { Page } from "@playwright/test";

import { button, node, title } from "./support/canvas.ts";
import { expect, exported, nameField, openWorkflow, test } from "./support/index.ts";
import { dialog, header, region, status, workflow } from "./support/run.ts";
import { expectCode, openText, textField } from "./support/text.ts";

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const control = (page: Page, name: string) => inspector(page).getByLabel(name, { exact: true });

async function openOneStep(page: Page): Promise<void> {
  await openWorkflow(page, { planwire: 1, name: "Keys", steps: [{ id: "a", name: "set", args: { level: "low" } }] });
  await title(page, "a").click();
}

test("Enter commits a text or an expression, and Shift+Enter starts a line", async ({ page }) => {
  await openOneStep(page);
  await control(page, "level").fill("high");
  await page.keyboard.press("Enter");
  await expect(control(page, "level")).toHaveValue("high");
  await expect(inspector(page)).toContainText("Shift+Enter starts a new line");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("up");
  expect((await exported(page)).steps[0].args).toEqual({ level: "high\nup" });
  await header(page, "Undo").click();
  await expect(control(page, "level")).toHaveValue("high");

  await button(page, "Write level as an expression").click();
  const code = inspector(page).locator("[contenteditable]");
  await code.fill("1 + 2");
  await page.keyboard.press("Enter");
  await expectCode(code, "1 + 2");
  await expect(code).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(region(page, "Result")).toContainText(/level:\s*3/);
});

test("Enter in the dialog on the way to a run sends no write", async ({ page, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  const input_schema = { type: "object", properties: { to: { type: "string" } }, required: ["to"] };
  await openWorkflow(page, { ...workflow(mock, [{ name: "write", args: { to: "source: input_model.output.to" } }]), input_schema });
  await header(page, "Run").click();
  await dialog(page).getByLabel("to", { exact: true }).fill("Ad");
  await page.keyboard.press("Enter");
  await expect(dialog(page)).toContainText("Enter sends no write");
  await page.keyboard.type("a");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(status(page)).toContainText("Succeeded");
  expect(mock.requests.filter(({ method }) => method === "POST").map(({ body }) => JSON.parse(body))).toEqual([{ to: "Ada" }]);
});

test("Ctrl+Enter commits the typing and runs, from the inspector and from Text", async ({ page }) => {
  await openOneStep(page);
  await control(page, "level").fill("high");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(region(page, "Result")).toContainText("high");
  await expect(control(page, "level")).toHaveValue("high");
  await expect(header(page, "Run")).toBeVisible();
  await control(page, "Step id").fill("renamed");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(region(page, "Result")).toContainText("renamed");

  await openText(page);
  await textField(page).fill('b = set(level="typed")');
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(region(page, "Result")).toContainText("typed");
});

test("Ctrl+Z in Text undoes there, and not in the inspector", async ({ page }) => {
  await openOneStep(page);
  await openText(page);
  await control(page, "level").press("End");
  await page.keyboard.type("er");
  await textField(page).press("ControlOrMeta+End");
  await page.keyboard.insertText("b = set(n=1)");
  await expect(node(page, "b")).toBeAttached();
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(node(page, "b")).not.toBeAttached();
  await expectCode(textField(page), 'a = set(level="lower")\n');
  await expect(textField(page)).toBeFocused();
});

test("Escape cancels the typing of a name, and leaves its dialog open", async ({ page }) => {
  await openOneStep(page);
  for (const field of [control(page, "Step id"), nameField(page)]) {
    const before = await field.inputValue();
    await field.fill("oops");
    await page.keyboard.press("Escape");
    await expect(field).toHaveValue(before);
  }
  expect(await exported(page)).toMatchObject({ name: "Keys", steps: [{ id: "a" }] });

  const cancels = async (label: string) => {
    const field = dialog(page).getByLabel(label, { exact: true });
    const before = await field.inputValue();
    await field.fill("oops");
    await page.keyboard.press("Escape");
    await expect(field).toHaveValue(before);
    await page.keyboard.press("Escape");
    await expect(dialog(page)).toBeHidden();
  };
  await button(page, "Add an HTTP tool").click();
  await cancels("Name");
  await page.keyboard.press("ControlOrMeta+k");
  await dialog(page).getByRole("combobox").fill("New agent");
  await page.keyboard.press("Enter");
  await cancels("Agent name");
});

test("Ctrl+Enter runs from the review, with the focus in no field", async ({ page, mock }) => {
  mock.on("POST /write", () => ({ n: 1 }));
  await openWorkflow(page, workflow(mock, [{ name: "write" }]));
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("Review before running");
  await dialog(page).getByRole("button", { name: "Close", exact: true }).press("ControlOrMeta+Enter");
  await expect(status(page)).toContainText("Succeeded");
  expect(mock.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});
