// The items of a loop one by one, approvals, and traces that show what was sent.

import type { Locator, Page } from "@playwright/test";

import { button, node } from "./support/canvas.ts";
import { expect, openWorkflow, test, type Mock, type Step, type Workflow } from "./support/index.ts";
import { callReply, connectModel, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, openAndRun, panel, region, row, status, workflow } from "./support/run.ts";
import { openText, textField } from "./support/text.ts";

test.use({ viewport: { width: 1280, height: 800 } });

const chat = (page: Page) => page.getByRole("tabpanel", { name: "Chat" });
const question = (page: Page) => page.locator("form.run-question");
const items = (page: Page) => panel(page).locator("summary", { hasText: /^Item/ });
const press = (form: Locator, name: string) => form.getByRole("button", { name, exact: true }).click();
const sent = (mock: Mock) => mock.requests.filter(({ path }) => path === "/write").map(({ body }) => JSON.parse(body));

const fields = (...names: string[]) => ({ type: "object", properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
const LONG = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`line_${index}`, `Line ${index} of a long letter`]));
const people = { id: "list", name: "set", args: { all: ["Ada", "Bo", "Cy"].map((name) => ({ name })) } };
const each = (name: string, keys: object): Step => ({
  id: "each", name, for_each: "source: list.output.all", concurrency: 1, args: { to: "source: item.output.name" }, ...keys,
});

/** `write` takes `to`, `customer` and the lines of a letter, and refuses Bo. */
function writing(mock: Mock, steps: Step[], ...tools: NonNullable<Workflow["tools"]>): Workflow {
  mock.on("POST /write", ({ body }, response) => (body.includes('"Bo"') ? void response.writeHead(422).end('{"error": "No address"}') : { n: 1 }));
  const made = workflow(mock, steps);
  made.tools![1].input_schema = fields("to", "customer", ...Object.keys(LONG));
  return { ...made, tools: [...made.tools!, ...tools] };
}

async function answer(page: Page, item: string, name: string): Promise<void> {
  await expect(question(page).getByRole("region", { name: "Item" })).toContainText(item);
  await press(question(page), name);
}

async function openPastRun(page: Page): Promise<void> {
  await page.reload();
  // A run with items to retry opens its panel by itself, and then a click on the tab would close it.
  await expect(async () => {
    if (!(await panel(page).isVisible())) await page.getByRole("tab", { name: "Run" }).click();
    await button(page, "History").click({ timeout: 2000 });
  }).toPass();
  await dialog(page).getByRole("list", { name: "Past runs" }).getByRole("button").first().click();
}

async function expectButtonsInView(page: Page): Promise<void> {
  for (const name of ["Reject", "Approve"]) await expect(question(page).getByRole("button", { name })).toBeInViewport({ ratio: 1 });
}

test("a loop lists each item with its result or error, and the checker leads to pairs", async ({ page, mock }) => {
  const table = { name: "to_csv", args: { list: "source: each.output" } };
  await openWorkflow(page, writing(mock, [people, each("write", { on_error: "continue" }), table]));
  await page.getByRole("tab", { name: "Problems" }).click();
  await button(page, "Pair each item with its result").first().click();
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText("with 1 failure");
  await expect(panel(page).getByRole("table", { name: "each" }).getByRole("row")).toHaveText(["namenerror", "Ada1", /^Bo.*No address/, "Cy1"]);
  const expectItems = async () => {
    await row(page, "each").click();
    await expect(items(page)).toHaveText([/name: Ada → n: 1/, /failed.*name: Bo .*No address/, /name: Cy → n: 1/]);
  };
  await expectItems();
  await expectAccessible(page, ".dock-panel");
  await openPastRun(page);
  await expectItems();
});

test("an item is skipped for good, and the run says so", async ({ page, mock }) => {
  await openAndRun(page, writing(mock, [people, each("write", { approve: true })]));
  await answer(page, "Ada", "Approve");
  await answer(page, "Bo", "Skip this item");
  await expect(question(page)).toContainText("Cy");
  await page.reload();
  await press(panel(page), "Resume");
  await answer(page, "Cy", "Approve");
  await expect(status(page)).toHaveText(/Succeeded in .* · 1 item skipped$/);
  await expect(node(page, "each")).toContainText("1 skipped");
  await row(page, "each").click();
  await expect(items(page).nth(1)).toHaveText("Item 2 skipped name: Bo");
  expect(sent(mock)).toEqual([{ to: "Ada" }, { to: "Cy" }]);
});

test("a skip in a body takes back the item's other questions", async ({ page, mock }) => {
  const write = (id: string) => ({ id, name: "write", approve: true, args: { to: "source: input_model.output.to" } });
  const twice = { name: "twice", input_schema: { ...fields("to"), required: ["to"] }, workflow: { steps: [write("first"), write("second")] } };
  await openAndRun(page, writing(mock, [people, each("twice", {})], twice));
  for (const name of ["Ada", "Bo"]) await answer(page, name, "Skip this item");
  await answer(page, "Cy", "Approve");
  await expect(question(page)).toHaveAccessibleName(/second/);
  await answer(page, "Cy", "Approve");
  await expect(status(page)).toHaveText(/Succeeded in .* · 2 items skipped$/);
  expect(sent(mock)).toEqual([{ to: "Cy" }, { to: "Cy" }]);
});

test("a plan's loop shows its items, and skips one", async ({ page, mock }) => {
  await openWorkflow(page, writing(mock, [{ name: "write", args: {} }]));
  await openText(page);
  await textField(page).fill(`for name in ["Ada", "Bo", "Cy"]:
    try:
        told = write(to=name, _step={"approve": True})
    except Exception:
        pass
`);
  await expect(node(page, "told")).toBeVisible();
  await header(page, "Run").click();
  await goOn(page);
  await answer(page, "Ada", "Skip this item");
  await answer(page, "Bo", "Approve");
  await answer(page, "Cy", "Approve");
  await expect(status(page)).toContainText("1 failure handled · 1 item skipped");
  for (const step of ["for", "told"]) {
    await row(page, step).click();
    await expect(items(page)).toHaveText([/skipped name: Ada$/, /name: Bo .*No address/, /name: Cy → n: 1/]);
  }
});

test("a long approval keeps its buttons in view, Enter sends nothing, and the edit is marked", async ({ page, mock }) => {
  await openAndRun(page, writing(mock, [{ name: "write", approve: true, args: { to: "Ada", ...LONG } }]));
  await press(question(page), "Edit");
  await expect(button(page, "Skip this item")).toHaveCount(0);
  const last = question(page).getByRole("textbox", { name: "line_39" });
  await last.fill("Yours");
  await last.press("Enter");
  await expect(question(page)).toContainText("Enter sends no write");
  await expect(last).toBeInViewport();
  await expectButtonsInView(page);
  await question(page).getByRole("textbox", { name: "to", exact: true }).fill("Cy");
  await question(page).getByRole("button", { name: "Approve" }).press("Enter");
  await expect(status(page)).toContainText("Succeeded");
  expect(sent(mock)).toEqual([{ ...LONG, to: "Cy", line_39: "Yours" }]);
  await openPastRun(page);
  await expect(row(page, "write")).toContainText("edited");
  await row(page, "write").click();
  await expect(panel(page).getByRole("list", { name: "Changes" })).toContainText('edited to: "Cy", in place of "Ada"');
});

test("a chat's trace shows what each agent sent, and what the user made of it", async ({ page, mock }) => {
  const model = scriptModel(
    mock,
    { text: "", calls: [{ name: "handoff", arguments: { to: "clerk" } }, { name: "update_state", arguments: { key: "topic", value: "post" } }] },
    callReply("write", { to: "Ada", customer: "ben", ...LONG }),
    callReply("write", { to: "Di" }),
    { text: "One letter went." },
  );
  const input_schema = { ...fields("message"), required: ["message"] };
  const triage = { name: "triage", input_schema, agent: { handoff: ["clerk"], state: { topic: "" } } };
  const clerk = { name: "clerk", agent: { tools: [{ name: "write", fixed: { customer: "ada" } }] } };
  const steps = [{ name: "triage", args: { message: "source: input_model.output.message" } }];
  await openWorkflow(page, { ...writing(mock, steps, triage, clerk), input_schema });
  await connectModel(page, mock.url);
  await page.getByRole("tab", { name: "Chat" }).click();
  await chat(page).getByLabel("Message", { exact: true }).fill("Write to Ada");
  await press(chat(page), "Send");
  await goOn(page);
  await expect(question(page)).toContainText("Line 39");
  await expectButtonsInView(page);
  await expectAccessible(page, ".chat");
  await press(question(page), "Edit");
  await question(page).getByRole("textbox", { name: "line_39" }).focus();
  await expectButtonsInView(page);
  await question(page).getByRole("textbox", { name: "to", exact: true }).fill("Cy");
  await press(question(page), "Approve");
  await expect(question(page)).toContainText("Di");
  await press(question(page), "Reject");
  await expect(chat(page)).toContainText("One letter went.");
  expect(model.chats[2].messages.at(-1)?.content).toContain('The user edited this call: `to` was sent as "Cy"');

  const calls = (agent: string) => chat(page).getByRole("group", { name: agent }).getByRole("listitem");
  await expect(calls("triage")).toHaveText(["handoff to clerk", "update_state"]);
  await expect(calls("clerk")).toHaveText(["write · edited", "write · rejected"]);
  await expect(node(page, "triage")).toContainText("1 call rejected");
  const expectTranscript = async () => {
    await expect(status(page)).toContainText("An agent went on after 1 rejected call");
    await row(page, "triage").click();
    await expect(region(page, "Transcript").locator(".turn.act")).toHaveText([
      /Handed off to clerk/,
      /^update_state.*by triage/s,
      /by clerk.*\{"to":"Cy","customer":"ada".*fixed customer: "ada", though the model asked for "ben".*edited to: "Cy", in place of "Ada"/s,
      /^write\s*rejected/,
    ]);
  };
  await press(chat(page), "Trace");
  await expectTranscript();
  await openPastRun(page);
  await expectTranscript();
});
