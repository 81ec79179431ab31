// The Runs screen, and a server's run on the canvas.

import { expect, type Locator, type Page } from "@playwright/test";

export const runRows = (page: Page): Locator => page.getByRole("table", { name: "Runs" }).locator("tbody tr");
export const inboxEntries = (page: Page): Locator => page.getByRole("list", { name: "Waiting" }).getByRole("button");
export const inspector = (page: Page): Locator => page.getByRole("complementary", { name: "Inspector" });
export const runsLink = (page: Page): Locator => page.getByRole("banner").getByRole("link", { name: /^Runs/ });

/** From the editor. */
export async function openRuns(page: Page, tab = "Runs"): Promise<void> {
  await runsLink(page).click();
  await page.getByRole("tab", { name: new RegExp(`^${tab}\\b`) }).click();
}

/** From the list. */
export async function openRun(page: Page, row: Locator = runRows(page).first()): Promise<void> {
  await row.getByRole("link").click();
  await expect(page.getByRole("banner")).toContainText("Run on the server");
}
