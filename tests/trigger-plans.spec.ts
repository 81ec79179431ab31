// Triggers that come from a task or are typed as text.

import type { Page } from "@playwright/test";

import { button, node } from "./support/canvas.ts";
import { example, expect, exported, openWorkflow, test } from "./support/index.ts";
import { connectModel, planTask, scriptModel } from "./support/model-server.ts";
import { expectCode, markedLine, openText, rewrite, textField, textStatus } from "./support/text.ts";

const options = (page: Page) => page.getByRole("listbox", { name: "Completions" }).getByRole("option");
const blank = () => ({ planwire: 1, tools: example().tools, steps: [] });

test.use({ timezoneId: "Europe/Berlin" });

test("with no model, a task that says when gets a schedule in the browser's zone", async ({ page }) => {
  await openWorkflow(page, blank());
  await planTask(page, "Every weekday at 8, get the weather in Oslo");
  await expect(node(page, "trigger:0")).toContainText("Every weekday at 08:00");
  expect(await exported(page)).toMatchObject({
    planwire: 2,
    triggers: [{ type: "schedule", cron: "0 8 * * MON-FRI", zone: "Europe/Berlin" }],
    steps: [{ name: "get_weather", args: { city: "Oslo" } }],
  });
});

test("a model's plan has a trigger, and a change of it is proposed in words", async ({ page, mock }) => {
  const plan = (cron: string) => ({ text: `on_schedule(cron="${cron}")\nget_weather(city="Oslo")` });
  await openWorkflow(page, blank());
  scriptModel(mock, plan("0 8 * * *"), plan("0 9 * * SAT"));
  await connectModel(page, mock.url);
  await planTask(page, "Get the weather in Oslo every morning");
  await expect(node(page, "trigger:0")).toContainText("Every day at 08:00");

  await page.getByLabel("Task", { exact: true }).fill("Only on Saturdays, at 9");
  await button(page, "Change").click();
  const changes = page.getByRole("dialog", { name: "Proposed change" }).getByRole("listitem");
  await expect(changes).toHaveText([/changed trigger.*Every day at 08:00 → Every Saturday at 09:00/s]);
  await button(page, "Accept").click();
  expect(await exported(page)).toMatchObject({ triggers: [{ cron: "0 9 * * SAT", zone: "Europe/Berlin" }] });
});

test("a trigger is completed and checked in the text, and follows the canvas", async ({ page }) => {
  await openWorkflow(page, blank());
  await openText(page);
  await textField(page).click();
  await page.keyboard.type("on_fo");
  await options(page).filter({ hasText: /^on_form/ }).click();
  await page.keyboard.type("(");
  await expect(options(page)).toHaveText([/^path=text, required/, /^reply=/, /^title=/]);

  await textField(page).fill('on_form(path="ask")\non_schedule(cron="0 8 * * *", zone="Oslo", input={"city": "Oslo"})\ninput_fields({"city": str})\nget_weather(city=input.city)');
  await expect(node(page, "trigger:0")).toContainText("/forms/ask");
  await expect(node(page, "input_model")).toContainText("city");
  await expect(markedLine(page, 2)).toHaveAttribute("data-note", /Europe\/Oslo/);
  await markedLine(page, 2).click();
  await page.locator(".text-footer .fixes button").first().click();
  await expectCode(textField(page), /zone="Europe\/Oslo"/);

  await node(page, "trigger:0").locator(".node-icon").click();
  await page.keyboard.press("Delete");
  await expectCode(textField(page), /^on_schedule\(/);
  await rewrite(textField(page), '"0 8 * * *"', "input.city");
  await expect(textStatus(page)).toContainText("Not applied. Line 1");
});
