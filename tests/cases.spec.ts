// Test cases in the dock's Tests tab.

import type { Page } from "@playwright/test";

import { test, expect, example, exported, openWorkflow } from "./support/index.ts";
import { dialog, expectAccessible, goOn, header, hold, status, workflow } from "./support/run.ts";

const panel = (page: Page) => page.getByRole("tabpanel", { name: "Tests" });
const button = (page: Page, name: string) => panel(page).getByRole("button", { name, exact: true });
const summary = (page: Page) => page.getByRole("status", { name: "Test status" });
const showTests = (page: Page) => page.getByRole("tab", { name: "Tests" }).click();

test("an example's cases pass, and an edited one shows its differences with their steps", async ({ page }) => {
  await openWorkflow(page, example("city-guide"));
  await showTests(page);
  await button(page, "Run tests").click();
  await expect(dialog(page)).toContainText("Review before running");
  await goOn(page);
  await expect(summary(page)).toHaveText("2 of 2 cases passed");

  await button(page, "Edit London's bird").click();
  const expected = dialog(page).getByLabel("Expected result");
  await expected.fill("{");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("Correct the marked field");
  await expected.fill('{"advice": "<b>Owl</b>", "wind": 3}');
  await dialog(page).getByLabel("Ignore the fields").uncheck();
  await expectAccessible(page, "dialog");
  await button(page, "Save").click();
  await expect(summary(page)).toHaveText("1 of 2 cases passed");
  await expect(panel(page)).toContainText("not run yet");

  await button(page, "Run tests").click();
  await expect(panel(page).locator("tbody tr")).toHaveText([
    /^advice"<b>Owl<\/b>""Ring-necked.*get_bird$/,
    "wind3missingOutput",
    /^headlinenot expected"London: Rainy.*get_cityget_forecast$/,
  ]);
  await expectAccessible(page, ".dock-panel");
  await button(page, "get_bird").click();
  await expect(page.getByRole("complementary", { name: "Inspector" })).toContainText("get_city.output.bird");
});

test("cases are added, by hand or from the last run, and deleted, each as one undo step", async ({ page }) => {
  await openWorkflow(page, { ...example("city-guide"), tests: undefined });
  await showTests(page);
  await expect(button(page, "Run tests")).toBeDisabled();
  await button(page, "Add a case").click();
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("expects nothing");
  await dialog(page).getByLabel("Name", { exact: true }).fill("By hand");
  await dialog(page).getByLabel("Expected result").fill("{}");
  await button(page, "Save").click();

  await header(page, "Run").click();
  await dialog(page).getByRole("combobox").selectOption("paris");
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  await showTests(page);
  await button(page, "Add the last run").click();
  await button(page, "Save").click();
  await button(page, "Run tests").click();
  await expect(panel(page)).toContainText("2 differences");
  await expect(summary(page)).toHaveText("1 of 2 cases passed");

  await button(page, "Delete By hand").click();
  await expect(summary(page)).toHaveText("1 of 1 case passed");
  expect((await exported(page)).tests).toMatchObject([{ input: { city: "paris" }, expect: { headline: "Paris: Cloudy, 17.5°C" } }]);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(summary(page)).toHaveText("1 of 2 cases passed");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(summary(page)).toHaveText("0 of 1 case passed");
});

test("writes are sent only after asking, every time, and a failed or stopped run does not pass", async ({ page, mock }) => {
  const tests = [{ name: "Writes", expect: { write: { n: 1 } } }];
  await openWorkflow(page, { ...workflow(mock, [{ name: "write" }]), tests });
  await showTests(page);
  await button(page, "Run tests").click();
  await expect(dialog(page)).toContainText("The writes of write are really sent");
  await button(page, "Cancel").click();
  expect(mock.requests).toEqual([]);

  await button(page, "Run tests").click();
  await goOn(page);
  await expect(panel(page)).toContainText("run failed");
  await expect(panel(page)).toContainText("404");

  const held = hold(mock, "POST /write");
  await button(page, "Run tests").click();
  await goOn(page);
  await expect.poll(() => mock.requests.length).toBe(2);
  await button(page, "Stop tests").click();
  await expect.poll(() => held.aborted).toBe(1);
  await expect(panel(page)).toContainText("may have taken effect");
  await expect(summary(page)).toHaveText("0 of 1 case passed");
});
