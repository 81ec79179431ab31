// The dialogs that add tools.

import { expect, type Page } from "@playwright/test";

/**
 * Presses the dialog's last button, and waits until the tools are kept. `fill` and `press` do not wait for a modal
 * dialog to close, and what they type behind it is lost.
 */
export async function acceptTools(page: Page, name: string | RegExp = /^Add \d+ tools$/): Promise<void> {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}
