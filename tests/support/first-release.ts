// A browser as the first release left it.

import { readFileSync } from "node:fs";
import path from "node:path";

import { expect, type Page } from "@playwright/test";

import { ROOT } from "./paths.ts";
import type { Mock } from "./servers.ts";
import { nameField } from "./workflows.ts";

interface Dump {
  version: number;
  stores: Record<string, [string | (string | number)[], string][]>;
  localStorage: Record<string, string>;
  sessionStorage: Record<string, string>;
}

export const fixture = (name: string) => readFileSync(path.join(ROOT, "tests/fixtures/first-release", name), "utf8");
export const DUMP: Dump = JSON.parse(fixture("storage-6.json"));
/** Where the stored tools, secrets and model settings point. */
const SHOP = "http://shop.test/";
/** Soon after the dump was made, as the bin is emptied after 30 days. */
export const THEN = "2027-01-02";

/** Makes `mock` the shop. Its replies then began with "old". */
export async function openShop(page: Page, mock: Mock): Promise<void> {
  mock.on("GET /read", ({ query }) => ({ said: `new ${query.what}` }));
  mock.on("POST /write", ({ body }) => ({ said: `new ${JSON.parse(body).what}` }));
  await page.route(`${SHOP}**`, (route) => route.continue({ url: route.request().url().replace(SHOP, mock.url) }));
}

/** Starts the page on the release's storage. */
export async function restore(page: Page, mock: Mock): Promise<void> {
  await openShop(page, mock);
  await page.goto("./data/cities/berlin.json");
  await page.evaluate(async (dump) => {
    Object.assign(localStorage, dump.localStorage);
    Object.assign(sessionStorage, dump.sessionStorage);
    const request = indexedDB.open("planwire", dump.version);
    request.onupgradeneeded = () => {
      for (const [name, entries] of Object.entries(dump.stores)) {
        const store = request.result.createObjectStore(name);
        for (const [key, value] of entries) store.put(value, key);
      }
    };
    await new Promise((done) => (request.onsuccess = done));
    request.result.close();
  }, DUMP);
  await page.goto("./");
  // Only the save that the closing tab parked has this name.
  await expect(nameField(page)).toHaveValue("Card");
}
