// Files as people bring them to the page, and what a newer Planwire wrote.

import type { Page } from "@playwright/test";

import { example, expect, exported, fragment, nameField, openWorkflow, test } from "./support/index.ts";
import { act, library, openLibrary, pickFile, saved, titles } from "./support/library.ts";

const NEWER = { planwire: 3, name: "Later", steps: { of: "another shape" } };

const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

/** Everything in the database, after moving it to `layout` and replacing each workflow with `workflow`. */
async function database(page: Page, change: { layout?: number; workflow?: string } = {}): Promise<unknown> {
  return page.evaluate(async ({ layout, workflow }) => {
    const result = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const opened = await result(indexedDB.open("planwire", layout));
    const stores: Record<string, unknown> = { layout: opened.version };
    for (const name of opened.objectStoreNames) {
      const store = opened.transaction(name, "readwrite").objectStore(name);
      const keys = await result(store.getAllKeys());
      if (workflow && name === "documents") keys.forEach((key) => store.put(workflow, key));
      stores[name] = [keys, await result(store.getAll())];
    }
    opened.close();
    return stores;
  }, change);
}

test("Python's print, a mailed link and PowerShell's files open as the clean ones do", async ({ page }) => {
  await page.goto("./");
  await expect(nameField(page)).toBeVisible();
  await paste(page, `{'name': "Ann's "\n 'plan', 'steps': ({'name': 'set', 'args': {'a': None, 'b': True}},)}`);
  await expect(nameField(page)).toHaveValue("Ann's plan");
  expect((await exported(page)).steps).toEqual([{ name: "set", args: { a: null, b: true } }]);

  const link = `https://example.org/${fragment(example())}`;
  await paste(page, `[EXTERNAL] Fwd: birds\r\n> ${link.replace(/.{72}/g, "$&\r\n> ")}\r\nAnn`);
  await expect(nameField(page)).toHaveValue("Bird report");

  const workflow = { ...example(), name: "Vögel" };
  await pickFile(page, "chat.md", utf16(`Here:\n\`\`\`json\n${JSON.stringify(workflow, null, 2)}\n\`\`\``));
  await expect(nameField(page)).toHaveValue("Vögel");
  expect(await exported(page)).toMatchObject(workflow);

  const workflows = [{ saved_ms: 0, document: JSON.stringify({ ...workflow, name: "Möwen" }) }];
  await pickFile(page, "library.json", utf16(JSON.stringify({ planwire_library: 1, workflows }, null, 2)));
  await expect(page.getByText("Added 1 workflow from “library.json”.")).toBeVisible();
  await pickFile(page, "broken.json", Buffer.from('{"planwire_library": 1,\n "workflows" []}'));
  await expect(page.getByText("line 2, column 14")).toBeVisible();
});

test("a newer file, link or library file is refused, and changes nothing", async ({ page }) => {
  await openWorkflow(page, example());
  await saved(page);
  const before = await database(page);
  const holding = { planwire_library: 1, workflows: [{ saved_ms: 0, document: JSON.stringify(NEWER) }] };
  for (const [name, file] of Object.entries({ NEWER, library: { planwire_library: 3 }, holding })) {
    await pickFile(page, `${name}.json`, Buffer.from(JSON.stringify(file)));
    await expect(page.getByText(new RegExp(`${name}.json.*from a newer Planwire`))).toBeVisible();
  }
  await page.goto(`./${fragment(NEWER)}`);
  await expect(page.getByText(/the link.*from a newer Planwire/)).toBeVisible();
  await page.goto("./#w2.abc");
  await expect(page.getByText("This link is in format 2, from a newer Planwire")).toBeVisible();
  await expect(nameField(page)).toHaveValue("Bird report");
  expect(await database(page)).toEqual(before);
});

test("a stored workflow or a whole database from a newer Planwire is left byte for byte", async ({ page }) => {
  await openWorkflow(page, example());
  await saved(page);
  const before = await database(page, { workflow: JSON.stringify(NEWER, null, 1) });
  await page.reload();
  await expect(page.getByText(/Could not open “Bird report”.*from a newer Planwire/)).toBeVisible();
  await openLibrary(page);
  await act(page, "Bird report", "Duplicate");
  await expect(page.getByText(/^This workflow is in format 3/)).toBeVisible();
  await expect(titles(page)).toHaveText(["Bird report"]);
  expect(await database(page)).toEqual(before);

  const upgraded = await database(page, { layout: 1000 });
  await page.reload();
  await nameField(page).fill("Mine");
  await expect(page.getByText("library is from a newer Planwire")).toBeVisible();
  await openLibrary(page);
  await expect(library(page)).toContainText("from a newer Planwire");
  expect(await database(page)).toEqual(upgraded);
});
