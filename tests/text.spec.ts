// The Text tab, and the guidance that the trucking example brings.

import type { Page } from "@playwright/test";

import { button, node } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { example, expect, exported, exportedText, openWorkflow, test } from "./support/index.ts";
import { dialog, expectAccessible, goOn, header, panel } from "./support/run.ts";
import { expectCode, markedLine, openText, rewrite, textField as field, textStatus as status } from "./support/text.ts";

function storedCatalog(page: Page): Promise<unknown[]> {
  return page.evaluate(async () => {
    const result = <T>(request: IDBRequest<T>) => new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("planwire"));
    const sources = await result(database.transaction("catalog").objectStore("catalog").getAll());
    database.close();
    return sources.map((source: string) => JSON.parse(source) as unknown);
  });
}

test("text and canvas follow each other, and broken text is kept apart", async ({ page }) => {
  await openWorkflow(page, example("truck-delivery"));
  const original = await exportedText(page);
  await openText(page);
  await expectCode(field(page), /^truck = prepare_truck\(\)\n.*input\.cargo.*\n.*\ndrive = [^]*weigh\.within_limit/);
  const places = (...ids: string[]) => Promise.all(ids.map((id) => node(page, id).boundingBox()));
  const before = await places("truck", "weigh");

  await rewrite(field(page), /\btruck\b/g, "lorry");
  await expect(node(page, "lorry")).toBeVisible();
  expect(await places("lorry", "weigh")).toEqual(before);
  await button(page, "Undo").click();
  await expectCode(field(page), /^truck = /);
  expect(await exportedText(page)).toBe(original);

  await rewrite(field(page), "weigh = weigh_truck(truck_id=load.truck_id)", "# the scales\nweigh = weigh_truck(truck_id=load.truckid)");
  await expect(markedLine(page, 4)).toHaveAttribute("data-note", /truck_id/);
  await markedLine(page, 4).click();
  await expectAccessible(page, ".dock");
  await page.locator(".text-footer .fixes button").first().click();
  await expectCode(field(page), /# the scales\nweigh = .*load\.truck_id/);

  const sound = await exportedText(page);
  await rewrite(field(page), "input.destination", '"Oslo');
  await expect(status(page)).toContainText("Not applied. Line 7, column");
  expect(await exportedText(page)).toBe(sound);
  await page.reload();
  await openText(page);
  await expectCode(field(page), /"Oslo,/);

  await node(page, "unload").locator(".node-icon").click();
  await page.keyboard.press("Delete");
  await rewrite(field(page), '"Oslo', '"Oslo"');
  await expectCode(field(page), /^(?![^]*unload = )[^]*"Oslo"/);
  await expect(node(page, "unload")).toBeHidden();
  expect((await exported(page)).steps[3]).toMatchObject({ args: { destination: "Oslo" } });
});

test("inside a workflow tool the text is its body, and a thousand steps can be edited", async ({ page }) => {
  const chain = Array.from({ length: 1000 }, (_, n) => ({ id: `s${n}`, name: "set", args: { n } }));
  const tools = [{ name: "inner", workflow: { steps: [{ id: "a", name: "set", args: { n: 1 } }] } }];
  await openWorkflow(page, { planwire: 1, tools, steps: [{ name: "inner", args: {} }] });
  await openText(page);
  await node(page, "inner").locator(".node-icon").dblclick();
  await expectCode(field(page), "a = set(n=1)\n");
  await field(page).fill("a = set(n=2)");
  expect(await exported(page)).toMatchObject({ tools: [{ workflow: { steps: [{ args: { n: 2 } }] } }], steps: [{ name: "inner" }] });

  await openWorkflow(page, { planwire: 1, steps: chain });
  await expect(status(page)).toContainText("1000 steps");
  await field(page).press("ControlOrMeta+End");
  await page.keyboard.type("z = set(n=s999.n)");
  await expect(status(page)).toContainText("1001 steps");
  await expect(field(page).locator(".cm-line", { hasText: "z = set" })).toBeInViewport();
});

test("an overweight truck stays at the depot, and guidance is edited and imported", async ({ page, app }) => {
  const trucking = example("truck-delivery");
  await openWorkflow(page, trucking);
  const guidance = page.getByRole("region", { name: "Guidance" });
  await guidance.getByLabel("Rules, one to a line").fill("");
  await page.keyboard.type("Be quick. \n\nRest.");
  await button(page, "Use this plan as an example").click();
  await guidance.getByRole("button", { name: /Remove the example “Take 3 tonnes/ }).click();
  expect((await exported(page)).guidance).toEqual({
    rules: ["Be quick.", "Rest."],
    examples: [{ task: trucking.task, steps: trucking.steps }],
  });

  await header(page, "Run").click();
  await dialog(page).getByLabel("weight_kg", { exact: true }).fill("10001");
  await goOn(page);
  await expect(panel(page)).toContainText("the truck stayed at the depot");

  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill(`${app.url}samples/openapi.json`);
  await button(page, "Import").click();
  await acceptTools(page);
  await expect.poll(() => storedCatalog(page)).toMatchObject([{ guidance: trucking.guidance }]);
});
