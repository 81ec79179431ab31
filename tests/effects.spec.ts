// The built-in steps that reach outside a run, and the date steps, in the page.

import { text } from "node:stream/consumers";

import { expect, openWorkflow, test } from "./support/index.ts";
import { dialog, expectAccessible, goOn, header, panel, region, status } from "./support/run.ts";

test("a page is fetched, dated and saved, after a review that lists all of it", async ({ page, mock }) => {
  mock.on("GET /menu", (_, response) => {
    response.setHeader("content-type", "text/html; charset=iso-8859-1").end(Buffer.from("<h1>Café</h1><script>no()</script><p>Tea", "latin1"));
  });
  await page.clock.setFixedTime("2026-03-28T11:00:00Z");
  const steps = [
    { name: "get_url", args: { url: `${mock.url}menu` } },
    { id: "address", name: "set", args: { url: `${mock.url}absent` } },
    { name: "http_get", args: { url: "source: address.output.url" } },
    { name: "now" },
    { name: "add_to_date", args: { date: "source: now.output", amount: 1, unit: "days", zone: "Europe/Berlin" } },
    {
      name: "save_file",
      args: { file_name: "menu.txt", file_contents: "{source: get_url.output}|{source: http_get.output.status}|{source: add_to_date.output}" },
    },
  ];
  await openWorkflow(page, { planwire: 1, steps });
  await header(page, "Run").click();
  await expect(dialog(page).getByRole("list", { name: "Hosts" }).getByRole("listitem")).toHaveText([
    new URL(mock.url).origin,
    "Any host: step http_get decides at run time",
  ]);
  await expect(dialog(page).getByRole("list", { name: "Writes" })).toContainText("SAVE FILE menu.txt");
  expect(mock.requests).toEqual([]);

  const download = page.waitForEvent("download");
  await goOn(page);
  expect((await download).suggestedFilename()).toBe("menu.txt");
  expect(await text(await (await download).createReadStream())).toBe("Café\n\nTea|404|2026-03-29T12:00:00+02:00");
  await expect(region(page, "Result")).toContainText("menu.txt, in the browser's downloads");
});

test("state lasts across a reload, belongs to one workflow, and can be cleared", async ({ page }) => {
  const steps = [
    { name: "get_state", args: { key: "runs", default: 0 } },
    { name: "calculate", args: { left: "source: get_state.output", op: "+", right: 1 } },
    { name: "set_state", args: { key: "runs", value: "source: calculate.output" } },
  ];
  const state = page.getByRole("region", { name: "Stored state" });
  const openAndCount = async (name: string) => {
    await openWorkflow(page, { planwire: 1, name, steps });
    await expect(state).toBeHidden();
    await header(page, "Run").click();
    await expect(dialog(page)).toContainText("STORE STATE runs");
    await goOn(page);
    await expect(state).toContainText("runs: 1");
  };
  await openAndCount("First");
  await openAndCount("Second");
  await expect(page.getByRole("banner")).toContainText("Saved");
  await page.reload();
  await expect(state).toContainText("runs: 1");
  await header(page, "Run").click();
  await expect(state).toContainText("runs: 2");
  await expectAccessible(page, "[aria-label='Stored state']");

  page.once("dialog", (confirmation) => void confirmation.accept());
  await state.getByRole("button", { name: "Clear stored state" }).click();
  await expect(state).toBeHidden();
  await header(page, "Run").click();
  await expect(state).toContainText("runs: 1");
});

test("a loop stores each key by itself, beside what an earlier build kept in one record", async ({ page }) => {
  const steps = [
    { name: "set", args: { all: Array.from({ length: 30 }, (_, index) => index) } },
    { name: "set_state", for_each: "source: set.output.all", args: { key: "order {source: item.output}", value: "new" } },
    { id: "kept", name: "get_state", after: ["set_state"], args: { key: "earlier" } },
    { id: "changed", name: "get_state", after: ["set_state"], args: { key: "order 3" } },
    { name: "output_model", args: { both: "{source: kept.output} and {source: changed.output}" } },
  ];
  await openWorkflow(page, { planwire: 1, steps });
  await expect(page.getByRole("banner")).toContainText("Saved");
  const sizes: number[] = [];
  await page.exposeFunction("noteSize", (size: number) => sizes.push(size));
  await page.evaluate(async () => {
    const request = indexedDB.open("planwire");
    await new Promise((done) => (request.onsuccess = done));
    const earlier = JSON.stringify({ earlier: "kept", "order 3": "old" });
    request.result.transaction("state", "readwrite").objectStore("state").put(earlier, sessionStorage["planwire.last-open"]);
    request.result.close();
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (text: string, key) {
      if (this.name === "state") (window as unknown as { noteSize(size: number): void }).noteSize(text.length);
      return put.call(this, text, key);
    };
  });
  await header(page, "Run").click();
  await goOn(page);
  await expect(panel(page)).toContainText("kept and new");
  expect(sizes).toHaveLength(32);
  expect(Math.max(...sizes)).toBeLessThan(30);
  await expect(page.getByRole("region", { name: "Stored state" })).toContainText("earlier");
});

test("a wrong time zone is a problem before the run", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, steps: [{ name: "now", args: { zone: "Berlin" } }] });
  await page.getByRole("button", { name: "Show what is wrong" }).click();
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText("Did you mean Europe/Berlin?");
});

test("a run that cannot fetch the reader of HTML sends nothing, and can be tried again", async ({ page, mock }) => {
  mock.on("GET /", (_, response) => void response.setHeader("content-type", "text/html").end("<p>Tea"));
  await page.route("**/formats_bg.wasm", (route) => route.abort());
  await openWorkflow(page, { planwire: 1, steps: [{ name: "http_get", args: { url: mock.url } }, { name: "get_url", args: { url: mock.url } }] });
  await header(page, "Run").click();
  await goOn(page);
  await expect(panel(page)).toContainText("could not be downloaded");
  expect(mock.requests).toEqual([]);
  await page.unrouteAll();
  await header(page, "Run").click();
  await expect(status(page)).toContainText("Succeeded");
});
