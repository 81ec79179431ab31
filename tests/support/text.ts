// The Text tab and the other editors for Python.

import { expect, type Locator, type Page } from "@playwright/test";

export const textField = (page: Page): Locator => page.getByLabel("Steps as text");
export const textStatus = (page: Page): Locator => page.locator("#text-status");

/** A line that has a fault or a finding, which is its `data-note`. */
export const markedLine = (page: Page, number: number): Locator => textField(page).locator(`[data-line="${number}"]`);

export async function openText(page: Page): Promise<void> {
  const tab = page.getByRole("tab", { name: "Text", exact: true });
  if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
  await expect(textField(page)).toBeVisible({ timeout: 30_000 });
}

/** An editor draws only the lines that are near the screen, so this suits short texts. */
export async function codeIn(editor: Locator): Promise<string> {
  await editor.waitFor();
  return (await editor.locator(".cm-line").allTextContents()).join("\n");
}

export async function expectCode(editor: Locator, code: string | RegExp): Promise<void> {
  const shown = expect.poll(() => codeIn(editor));
  await (typeof code === "string" ? shown.toBe(code) : shown.toMatch(code));
}

export async function rewrite(editor: Locator, from: string | RegExp, to: string): Promise<void> {
  const code = await codeIn(editor);
  expect(code).toMatch(from);
  await editor.fill(code.replace(from, to));
}
