// The library dialog, and the files that go in and out through it.

import { text } from "node:stream/consumers";

import { expect, type Locator, type Page } from "@playwright/test";

import { chooseFromMenu } from "./workflows.ts";

export interface LibraryFile {
  workflows: {
    saved_ms: number;
    document: string;
    is_deleted?: boolean;
    versions: { document: string }[];
    runs: { text: string }[];
    kept: { store: string; name: string | number | null; text: string }[];
  }[];
  catalog: string[];
  [key: string]: unknown;
}

export const saved = (page: Page) => expect(page.getByText("Saved", { exact: true })).toBeVisible();

export const library = (page: Page): Locator => page.getByRole("dialog", { name: "Library" });

export const openLibrary = (page: Page) => chooseFromMenu(page, "Library…");

export const titles = (page: Page): Locator => library(page).getByLabel("Saved workflows").locator("strong");

/** Presses one of the buttons in a workflow's row. */
export async function act(page: Page, title: string, action: string): Promise<void> {
  const row = library(page).getByRole("listitem").filter({ has: page.getByText(title, { exact: true }) });
  await row.getByRole("button", { name: action }).click();
}

export async function pickFile(page: Page, name: string, buffer: Buffer): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await chooseFromMenu(page, "Open file…");
  await (await chooser).setFiles({ name, mimeType: "application/json", buffer });
}

/** The text of the file that `start` downloads. */
export async function downloadOf(page: Page, start: () => Promise<void>): Promise<string> {
  const download = page.waitForEvent("download");
  await start();
  return text(await (await download).createReadStream());
}

export async function exportAll(page: Page): Promise<string> {
  await openLibrary(page);
  const file = await downloadOf(page, () => library(page).getByRole("button", { name: "Export all" }).click());
  await page.keyboard.press("Escape");
  return file;
}

export const imported = (page: Page): Locator => page.getByRole("region", { name: "Imported" });

export async function importAll(page: Page, file: string): Promise<void> {
  if (await imported(page).isVisible()) await imported(page).getByRole("button", { name: "Dismiss" }).click();
  await pickFile(page, "all.json", Buffer.from(file));
  await expect(imported(page)).toBeVisible();
}
