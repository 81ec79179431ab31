// The editor with no pointer, and as assistive technology meets it.

import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";

import { button, expectSelected, node, pick, port, smallWorkflow, undoable } from "./support/canvas.ts";
import { example, expect, exported, openWorkflow, test } from "./support/index.ts";

/** Presses a key that opens a list, and picks from it and from each list that follows. */
async function choose(page: Page, key: string, ...queries: string[]): Promise<void> {
  await page.keyboard.press(key);
  for (const query of queries) await pick(page, query);
  await expect(page.locator(".canvas")).toBeFocused();
}

async function tabTo(target: Locator): Promise<void> {
  for (let tabs = 0; tabs < 12 && !(await target.evaluate((control) => control.matches(":focus"))); tabs++) {
    await target.page().keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
}

test("a workflow is built, wired and run by keyboard alone", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, tools: example().tools, steps: [] });
  await choose(page, "a", "get_weather");
  await choose(page, "w", "city", "Input new");
  await choose(page, "w", "condition", "send_report_email city");
  await choose(page, "w", "Unfold information", "Unfold information[0]", "information[0].content", "get_weather temperature");
  await choose(page, "w", "Unplug city");
  await choose(page, "w", "email_sent", "Output new");
  await page.keyboard.press("Enter");
  const inspector = page.getByRole("complementary", { name: "Inspector" });
  await expect(inspector.locator(":focus")).toHaveCount(1);
  await tabTo(inspector.getByLabel("city", { exact: true }));
  await page.keyboard.type("Keytown");
  await page.keyboard.press("Escape");
  await expect(page.locator(".canvas")).toBeFocused();

  await page.keyboard.press("ControlOrMeta+Enter");
  await tabTo(page.getByRole("dialog").getByLabel("city", { exact: true }));
  await page.keyboard.type("Berlin");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(node(page, "send_report_email")).toHaveAttribute("data-state", "done");
  const { emails } = await (await page.request.get("samples/outbox")).json();
  expect(emails.at(-1)).toMatchObject({ city: "Keytown", information: [{ content: "21.5" }] });
  await expect(button(page, "Run")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByRole("dialog").getByLabel("city", { exact: true }), "with no review to read, typing can start").toBeFocused();
});

test("keys walk, move and order steps, and the palette and the sheet list the commands", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  const { layout } = await undoable(page, async () => {
    await choose(page, "ControlOrMeta+k", "Next step");
    for (const key of ["]", "]", "[", "ArrowRight", "Shift+ArrowDown"]) await page.keyboard.press(key);
    await expectSelected(page, ["a"]);
  });
  expect(layout!.a).toEqual([8, 40]);
  await choose(page, "/", "c say");
  await choose(page, "w", "wait", "b then");
  await page.keyboard.press("e");
  await expect(port(page, "c", "out:error")).toBeAttached();
  await choose(page, "ControlOrMeta+k", "Duplicate");
  expect((await exported(page)).steps.at(-1)).toEqual({ id: "c_2", name: "say", after: ["b"] });

  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "я", code: "KeyZ", modifiers: 2 });
  await expect(node(page, "c_2"), "Ctrl+Z on a Russian layout undoes").toHaveCount(0);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText(/Wire or unplug a port\s*W/);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the editor, in ${colorScheme}`, async ({ page }) => {
    const audit = async (part: string) => {
      await expect(page.locator(part)).toBeVisible();
      const { violations } = await new AxeBuilder({ page }).include(part).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect.soft(serious.flatMap(({ id, nodes }) => nodes.map((found) => `${id}: ${found.html} ${found.failureSummary}`))).toEqual([]);
    };
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const workflow = { ...smallWorkflow(), notes: [{ text: "Check this", at: [0, 260] }, { text: "", at: [200, 440] }] };
    workflow.steps[2].args = { text: "source: gone.output", loud: "source: a.output.text" };
    await openWorkflow(page, workflow);
    await choose(page, "/", "a find");
    await audit(".app");
    await page.locator("[data-tool=say]").press("Tab");
    await expect(button(page, "Edit the tool say")).toBeFocused();
    for (const opener of ["Enter", "ControlOrMeta+k", "?"]) {
      await page.keyboard.press(opener);
      await audit("dialog[open]");
      await page.keyboard.press("Escape");
      await expect(page.getByRole("dialog")).toBeHidden();
    }
  });
}
