// The Publish dialog.

import { expect, type Locator, type Page } from "@playwright/test";

import { named } from "./connections.ts";
import { header } from "./run.ts";

export const publishDialog = (page: Page): Locator => page.getByRole("dialog", { name: "Publish this workflow" });
export const publishedTag = (page: Page): Locator => page.getByRole("banner").getByTitle("Show what is published");
export const supplies = (page: Page): Locator => publishDialog(page).getByRole("list", { name: "What the server needs" });
export const openPublish = (page: Page) => header(page, "Publish").click();

/** From the open form. */
export async function publishAs(page: Page, version: number): Promise<void> {
  await named(publishDialog(page), "Publish").click();
  await expect(publishDialog(page)).toContainText(`Published as version ${version}.`);
}
