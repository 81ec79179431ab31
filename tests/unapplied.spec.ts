// What is typed but not yet valid: it is kept, shown as unapplied, and merged with what changed meanwhile.

import type { Page } from "@playwright/test";

import { button, node, title } from "./support/canvas.ts";
import { chooseFromMenu, expect, exported, nameField, openWorkflow, test, type Workflow } from "./support/index.ts";
import { act, library, openLibrary, saved } from "./support/library.ts";
import { dialog, expectAccessible, goOn, header, region } from "./support/run.ts";
import { codeIn, expectCode, openText, rewrite, textField, textStatus } from "./support/text.ts";

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const control = (page: Page, name: string) => inspector(page).getByLabel(name, { exact: true });
const count = (page: Page) => page.getByRole("banner").getByRole("button", { name: /^\d+ unapplied$/ });
const argsOf = async (page: Page) => (await exported(page)).steps.map((step) => step.args);
/** Under automation every tab believes that it has the focus all along. */
const comeBack = (page: Page) => page.evaluate(() => window.dispatchEvent(new Event("focus")));

function plain(more: Partial<Workflow> = {}): Workflow {
  const steps = [
    { id: "a", name: "set", args: { n: "one" } },
    { id: "b", name: "set", args: { n: "two", from_a: "source: a.output.n" } },
    { id: "c", name: "set", args: { n: "three" } },
  ];
  return { planwire: 1, name: "Plain", steps, ...more };
}

async function select(page: Page, id: string): Promise<void> {
  await page.locator(".canvas").focus();
  await page.keyboard.press("f");
  await title(page, id).click();
}

async function rename(page: Page, id: string, to: string): Promise<void> {
  await select(page, id);
  await control(page, "Step id").fill(to);
  await page.keyboard.press("Enter");
}

async function breakText(page: Page, word: string): Promise<void> {
  await openText(page);
  await rewrite(textField(page), `"${word}"`, `"${word}`);
}

async function breakJson(page: Page, id: string): Promise<string> {
  await select(page, id);
  await button(page, "Edit Arguments as JSON").click();
  const broken = (await control(page, "Arguments as JSON").inputValue()).replace(/}$/, ', "more": ');
  await control(page, "Arguments as JSON").fill(broken);
  return broken;
}

async function goTo(page: Page, place: string): Promise<void> {
  await count(page).click();
  await dialog(page).getByRole("listitem", { name: place }).getByRole("button", { name: "Go there" }).click();
}

test("broken text in a workflow that was never saved survives an immediate reload", async ({ page }) => {
  await page.goto("./");
  await openText(page);
  await textField(page).fill("w = get_weather(city=");
  await page.reload();
  await expect(count(page)).toHaveText("1 unapplied");
  await expect(page.getByText("Saved", { exact: true })).toBeHidden();
  await header(page, "Run").click();
  await expect(page.getByText("what you typed in the Text tab is unapplied")).toBeVisible();
  await goTo(page, "the Text tab");
  await expect(textField(page)).toBeFocused();
  await expectCode(textField(page), "w = get_weather(city=");

  await button(page, "Discard the changes").click();
  await saved(page);
  await button(page, "Bring it back").click();
  await expectCode(textField(page), "w = get_weather(city=");
});

test("each kind of field keeps its text through a reload, another workflow and Duplicate", async ({ page }) => {
  await openWorkflow(page, plain({ input_schema: { type: "object", properties: { city: { type: "string" } } } }));
  const json = await breakJson(page, "a");
  await select(page, "b");
  await button(page, "Write n as an expression").click();
  await control(page, "n").and(page.locator("[contenteditable]")).fill("1 +");
  await rename(page, "c", "a");
  await button(page, "Type an output").click();
  await dialog(page).getByLabel("Output").fill('{"n": "pinned"}');
  await page.keyboard.press("Escape");
  await select(page, "input_model");
  await control(page, "Field name").fill("town");
  await page.reload();

  await expect(count(page)).toHaveText("5 unapplied");
  await openLibrary(page);
  await act(page, "Plain", "Duplicate");
  await library(page).getByRole("button", { name: /^Plain \(copy\)/ }).click();
  await expect(nameField(page)).toHaveValue("Plain (copy)");
  await count(page).click();
  await expectAccessible(page, "dialog");
  await page.keyboard.press("Escape");
  for (const [place, label, text] of [
    ["args of a", "Arguments as JSON", json],
    ["id of c", "Step id", "a"],
    ["city of the Input", "Field name", "town"],
  ]) {
    await goTo(page, place);
    await expect(control(page, label)).toBeFocused();
    await expect(control(page, label)).toHaveValue(text);
    await expect(inspector(page).getByText("Unapplied", { exact: true }).first()).toBeVisible();
  }
  await page.keyboard.press("Enter");
  await goTo(page, "n of b");
  await expectCode(inspector(page).locator("[contenteditable]"), "1 +");
  await goTo(page, "pin of c");
  await expect(dialog(page).getByLabel("Output")).toHaveValue('{"n": "pinned"}');
  await button(page, "Pin").click();
  await expect(count(page)).toHaveText("3 unapplied");
  expect(await exported(page)).toMatchObject({ input_schema: { properties: { town: {} } }, steps: [{}, {}, { pin: { n: "pinned" } }] });

  await chooseFromMenu(page, /^Plain(?! \(copy)/);
  await expect(count(page)).toHaveText("5 unapplied");
});

test("a field's text follows its step through rename, delete and undo, and is merged when mended", async ({ page }) => {
  await openWorkflow(page, plain());
  const json = await breakJson(page, "b");
  await rename(page, "b", "second");
  await expect(control(page, "Arguments as JSON")).toHaveValue(json);
  await header(page, "Undo").click();
  await select(page, "b");
  await expect(control(page, "Arguments as JSON")).toHaveValue(json);
  await button(page, "Delete step").click();
  await saved(page);
  await header(page, "Undo").click();

  await rename(page, "a", "first");
  await select(page, "b");
  await control(page, "Arguments as JSON").fill(`${json}1}`);
  await saved(page);
  expect((await argsOf(page))[1]).toEqual({ n: "two", from_a: "source: first.output.n", more: 1 });
});

test("a body's text follows the rename of its tool, and its undo", async ({ page }) => {
  const tools = [{ name: "inner", workflow: { steps: plain().steps } }];
  await openWorkflow(page, plain({ tools, steps: [{ name: "inner", args: {} }] }));
  await title(page, "inner").dblclick();
  await breakText(page, "three");
  await control(page, "Tool name").fill("outer");
  await page.keyboard.press("Enter");
  await expectCode(textField(page), /"three\)/);
  await header(page, "Undo").click();
  await expectCode(textField(page), /"three\)/);
  await header(page, "Redo").click();
  await page.reload();
  await goTo(page, "the Text tab inside outer");
  await expectCode(textField(page), /"three\)/);
});

test("another tab's edits, also in its own Text tab, leave the text and are merged into it", async ({ page }) => {
  await openWorkflow(page, plain());
  await saved(page);
  const other = await page.context().newPage();
  await other.goto("./");
  await openText(other);
  await breakText(page, "three");
  await rewrite(textField(other), '"one"', '"uno"');
  await expect(node(other, "a")).toContainText("uno");
  await saved(other);

  await comeBack(page);
  await expect(node(page, "a")).toContainText("uno");
  await rewrite(textField(page), '"three', '"tres"');
  await expect(node(page, "c")).toContainText("tres");
  expect(await argsOf(page)).toMatchObject([{ n: "uno" }, { n: "two" }, { n: "tres" }]);
});

test("a run, a partial run, the tests and a chat message warn first", async ({ page }) => {
  const input_schema = { type: "object", properties: { message: { type: "string" } } };
  await openWorkflow(page, plain({ input_schema, tests: [{ name: "Any", input: {}, expect: {}, partial: true }] }));
  await breakText(page, "three");
  const warns = async () => {
    await expect(dialog(page)).toContainText("There is unapplied text in the Text tab");
    await button(page, "Cancel").click();
  };
  await select(page, "a");
  await inspector(page).getByRole("button", { name: "Run this step" }).click();
  await warns();
  await page.getByRole("tab", { name: "Tests" }).click();
  await button(page, "Run tests").click();
  await warns();
  await page.getByRole("tab", { name: "Chat" }).click();
  await page.getByLabel("Message", { exact: true }).fill("Hello");
  await page.keyboard.press("Enter");
  await warns();
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("unapplied");
  await goOn(page);
  await expect(region(page, "Result")).toContainText("three");
});

test("broken text, edits on the canvas, and mending the text give both", async ({ page }) => {
  await openWorkflow(page, plain());
  await breakText(page, "three");
  await textField(page).fill(`${await codeIn(textField(page))}d = set(n=a.n)`);
  await select(page, "b");
  await control(page, "n").fill("dos");
  await rename(page, "a", "first");
  await rewrite(textField(page), '"three', '"tres"');
  await expectCode(textField(page), 'first = set(n="one")\nb = set(n="dos", from_a=first.n)\nc = set(n="tres")\nd = set(n=first.n)\n');
  await saved(page);
  await expect(node(page, "d")).toBeAttached();
});

for (const [choice, kept] of [["Keep my lines", "tres"], ["Keep the workflow’s lines", "drei"]]) {
  test(`a conflict shows both sides, and "${choice}" spares the other changes`, async ({ page }) => {
    await openWorkflow(page, plain());
    await breakText(page, "three");
    await rewrite(textField(page), '"one"', '"uno"');
    await select(page, "b");
    await control(page, "n").fill("zwei");
    await select(page, "c");
    await control(page, "n").fill("drei");
    await rewrite(textField(page), '"three', '"tres"');
    await expect(textStatus(page)).toContainText("Not applied. The workflow has changed");
    await page.reload();
    await openText(page);
    await expect(page.getByRole("region", { name: "In this text" })).toContainText('c = set(n="tres")');
    await expect(page.getByRole("region", { name: "In the workflow" })).toContainText('c = set(n="drei")');
    await expectAccessible(page, ".dock");
    await button(page, choice).click();
    await saved(page);
    expect(await argsOf(page)).toMatchObject([{ n: "uno" }, { n: "zwei" }, { n: kept }]);
  });
}

test("a step that is commented out stays, through edits on the canvas and a reload", async ({ page }) => {
  await openWorkflow(page, plain());
  await openText(page);
  await rewrite(textField(page), "b = ", "# b = ");
  await page.getByRole("tab", { name: "Problems" }).click();
  await expect(node(page, "b")).toBeHidden();
  await select(page, "c");
  await button(page, "Delete step").click();
  await page.reload();
  await openText(page);
  await expectCode(textField(page), 'a = set(n="one")\n# b = set(n="two", from_a=a.n)\n');
});

test("each mode of a form gives back what it held", async ({ page }) => {
  const output_schema = { type: "object", properties: { mood: { type: "string", enum: ["glad", "sad"] }, why: { type: "string" } } };
  const steps = [
    { id: "judge", name: "llm", args: { prompt: "Judge.", output_schema, conversation: [{ role: "user", content: "Hi" }] } },
    { id: "size", name: "ask", args: { question: "Size?", schema: { type: "string", enum: ["S", "L"] }, default: "L" } },
  ];
  await openWorkflow(page, plain({ steps }));
  await select(page, "judge");
  await control(page, "Type").first().selectOption("text");
  for (const name of ["feeling", "mood"]) {
    await control(page, "Field name").first().fill(name);
    await page.keyboard.press("Enter");
    await control(page, "Type").first().selectOption(name === "mood" ? "choice" : "integer");
  }
  await control(page, "Conversation").selectOption("None: the step stands alone");
  await control(page, "The reply is").selectOption("Text");
  await rename(page, "judge", "critic");
  await select(page, "size");
  await inspector(page).getByLabel("The answer is").selectOption("number");
  await saved(page);
  await page.reload();
  await select(page, "size");
  await inspector(page).getByLabel("The answer is").selectOption("one of a list");
  await select(page, "critic");
  await control(page, "The reply is").selectOption("Fields that I list");
  await control(page, "Conversation").selectOption("As written in the JSON");
  expect(await argsOf(page)).toEqual(steps.map((step) => step.args));

  const code = inspector(page).locator("[contenteditable]");
  await button(page, "Write prompt as an expression").click();
  await code.fill('"a" * 3');
  await page.keyboard.press("Enter");
  await button(page, "Write prompt as an expression").click();
  await expect(control(page, "prompt")).toHaveValue("");
  await button(page, "Write prompt as an expression").click();
  await expectCode(code, '"a" * 3');
});

test("the Add tools dialog keeps what was typed under its other tab", async ({ page }) => {
  await openWorkflow(page, plain());
  await button(page, "Add tools").click();
  await page.getByLabel("Description, or its URL").fill("curl half");
  await page.getByRole("tab", { name: "MCP server" }).click();
  await page.getByLabel("Server address").fill("https://half");
  await page.getByRole("tab", { name: "API description" }).click();
  await expect(page.getByLabel("Description, or its URL")).toHaveValue("curl half");
  await page.getByRole("tab", { name: "MCP server" }).click();
  await expect(page.getByLabel("Server address")).toHaveValue("https://half");
});

test("the list opens the dialog of an agent, a tool or a test case at its text", async ({ page }) => {
  const tools = [
    { name: "helper", agent: { instructions: "Help." } },
    { name: "ping", http: { method: "GET", url: "samples/weather" } },
  ];
  await openWorkflow(page, plain({ tools, tests: [{ name: "Any", input: {}, expect: {} }] }));
  await page.getByRole("tab", { name: "Tests" }).click();
  const fields = [
    { opener: "Edit the tool helper", toJson: "Edit the agent as JSON", label: "The agent as JSON", place: "agent of helper" },
    { opener: "Edit the tool ping", toJson: "Edit the tool as JSON", label: "Tool", place: "the JSON of ping" },
    { opener: "Edit Any", label: "Expected result", place: "expect of the test case" },
  ];
  for (const { opener, toJson, label } of fields) {
    await button(page, opener).press("Enter");
    if (toJson) await button(page, toJson).click();
    await dialog(page).getByLabel(label, { exact: true }).fill(`{"${label}`);
    await page.keyboard.press("Escape");
  }
  await page.reload();
  for (const { label, place } of fields) {
    await goTo(page, place);
    await expect(dialog(page).getByLabel(label, { exact: true })).toHaveValue(`{"${label}`);
    await expect(dialog(page).getByLabel(label, { exact: true })).toBeFocused();
    await button(page, "Discard the changes").click();
    await page.keyboard.press("Escape");
  }
  await saved(page);
});

test("the forms of a new tool and a new test case come back as Escape left them", async ({ page }) => {
  await openWorkflow(page, plain({ input_schema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] } }));
  await page.getByRole("tab", { name: "Tests" }).click();
  const field = (label: string) => dialog(page).getByLabel(label, { exact: true });
  for (const [opener, other, value, discard] of [
    ["Add an HTTP tool", "URL", "https://example.com/ping", "Discard and close"],
    ["Add a case", "city", "Oslo", "Cancel"],
  ]) {
    await button(page, opener).click();
    await field("Name").fill("typed");
    await field(other).fill(value);
    // In a name, Escape would only cancel the typing.
    await dialog(page).getByRole("button", { name: "Close", exact: true }).press("Escape");
    await expect(dialog(page)).toBeHidden();
    await button(page, opener).click();
    await expect(field("Name")).toHaveValue("typed");
    await expect(field(other)).toHaveValue(value);
    await dialog(page).getByRole("button", { name: discard, exact: true }).click();
    await button(page, opener).click();
    await expect(field(other)).toHaveValue("");
    await page.keyboard.press("Escape");
    await expect(dialog(page)).toBeHidden();
  }
});

test("an unsent message and the task box's text survive a reload", async ({ page }) => {
  const input_schema = { type: "object", properties: { message: { type: "string" } }, required: ["message"] };
  const steps = [{ name: "helper", args: { message: "source: input_model.output.message" } }];
  const tools = [{ name: "helper", input_schema, agent: { instructions: "Help." } }];
  await openWorkflow(page, plain({ task: "Help", input_schema, tools, steps }));
  const [tab, task] = [page.getByRole("tab", { name: "Chat" }), page.getByRole("textbox", { name: "Task", exact: true }).and(page.locator(".task-box *"))];
  const message = page.getByRole("tabpanel", { name: "Chat" }).getByLabel("Message", { exact: true });
  const showChat = async () => {
    if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
  };
  await task.fill("Help, and be brief");
  await showChat();
  await message.fill("Not sent yet");
  await saved(page);
  await page.reload();
  await expect(task).toHaveValue("Help, and be brief");
  await showChat();
  await expect(message).toHaveValue("Not sent yet");
});
