// Plans in Python: built by text, edited on the canvas and in the inspector, and run.

import type { Page } from "@playwright/test";

import { button, fields, node, title } from "./support/canvas.ts";
import { acceptTools } from "./support/catalog.ts";
import { expect, exported, openWorkflow, test, type Mock, type Workflow } from "./support/index.ts";
import { pickFile } from "./support/library.ts";
import { connectModel, scriptModel } from "./support/model-server.ts";
import { expectAccessible, goOn, header, region, status } from "./support/run.ts";
import { expectCode, markedLine, openText, rewrite, textField, textStatus } from "./support/text.ts";

const [text, integer] = [{ type: "string" }, { type: "integer" }];
const record = (properties: Record<string, unknown>) => ({ ...fields(properties, Object.keys(properties)), additionalProperties: false });
const listOf = (properties: Record<string, unknown>) => ({ type: "array", items: record(properties) });

const inspector = (page: Page) => page.locator(".inspector");
const codeField = (page: Page, name: string) => inspector(page).getByRole("textbox", { name, exact: true });
const options = (page: Page) => page.getByRole("listbox", { name: "Completions" }).getByRole("option");
const posted = (mock: Mock) => mock.requests.filter(({ method }) => method === "POST").map(({ body }) => JSON.parse(body));

/** A shop's API, and a workflow with its tools and no steps. */
function shop(mock: Mock): Workflow {
  mock.on("GET /customers", () => [
    { name: "Ada", email: " Ada@Example.com" },
    { name: "Bob", email: "bob@example.com " },
    { name: "Cy", email: "cy@example.com" },
  ]);
  mock.on("GET /orders", () => [
    { id: 1, email: "ada@example.COM ", amount: "$1,299.00" },
    { id: 2, email: "BOB@example.com", amount: "$20.5" },
    { id: 3, email: "dee@example.com", amount: "$0.10" },
  ]);
  mock.on("GET /rows", () => Array.from({ length: 250 }, (_, index) => ({ id: index + 1 })));
  mock.on("POST /report", () => ({}));
  mock.on("POST /upload", ({ body }, response) => (JSON.parse(body).rows[0].id === 101 ? void response.writeHead(422).end() : {}));
  const http = (method: string, path: string) => ({ method, url: mock.url + path });
  const tools = [
    { name: "list_customers", output_schema: listOf({ name: text, email: text }), http: http("GET", "customers") },
    { name: "list_orders", output_schema: listOf({ id: integer, email: text, amount: text }), http: http("GET", "orders") },
    { name: "list_rows", output_schema: listOf({ id: integer }), http: http("GET", "rows") },
    { name: "report", input_schema: fields({ text, subject: text }, ["text"]), http: http("POST", "report") },
    { name: "upload", input_schema: record({ rows: listOf({ id: integer }) }), http: http("POST", "upload") },
  ];
  return { planwire: 1, tools, steps: [] };
}

async function build(page: Page, mock: Mock, plan: string): Promise<void> {
  await openWorkflow(page, shop(mock));
  await openText(page);
  await textField(page).fill(plan);
  await expect(textStatus(page)).toContainText(/^[1-9]\d* steps?\./);
}

async function select(page: Page, id: string): Promise<void> {
  await button(page, "Fit to window").click();
  await title(page, id).click();
  await expect(inspector(page).getByLabel("Step id")).toHaveValue(id);
}

/** The first run of a workflow from a link shows its review. */
async function run(page: Page, ending = "Succeeded"): Promise<void> {
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText(ending);
}

const JOIN = `customers = list_customers()
orders = list_orders()
# People type their addresses in every way.
names = {c.email.lower(): c.name for c in customers}
joined = [{"order": o.id, "name": names[o.email.strip().lower()]} for o in orders if o.email.strip().lower() in names]
return {"joined": joined}
`;

test("two lists are joined on emails that differ in case and spaces", async ({ page, mock }) => {
  await build(page, mock, JOIN);
  await select(page, "customers");
  await inspector(page).getByLabel("Step id").fill("people");
  await page.keyboard.press("Enter");
  await expectCode(textField(page), /^people = list_customers\(\)\n.*\n# People type.*\n.*for c in people}/);

  const code = (await exported(page)).steps.find((step) => step.name === "python:lines")!.id!;
  await select(page, code);
  await expect(inspector(page)).not.toContainText(/python:|When and how/);
  await rewrite(codeField(page, "Code"), "c.email.lower()", "c.email.strip().lower()");
  await expectCode(textField(page), /# People type.*\nnames = {c\.email\.strip\(\)/);
  await expect(codeField(page, "Code")).toBeFocused();

  await run(page);
  await expect(region(page, "Result")).toContainText(/1.*Ada.*2.*Bob/s);
  await expect(inspector(page).getByRole("list", { name: "Gives" })).toContainText('[{"order":1,"name":"Ada"},{"order":2,"name":"Bob"}]');
  await expectAccessible(page, ".inspector");
});

const TOTAL = `orders = list_orders()
total = sum(float(o.amount.replace("$", "").replace(",", "")) for o in orders)
sent = report(text="Soon")  # for the books
`;

test("amounts are totalled, and posted with two decimals", async ({ page, mock }) => {
  await build(page, mock, TOTAL);
  await select(page, "sent");
  await button(page, "Write text as an expression").click();
  await expectCode(codeField(page, "text"), '"Soon"');
  await expect(codeField(page, "text")).toBeFocused();

  await codeField(page, "text").fill('f"{total:.2f}" +');
  await page.keyboard.press("Tab");
  await expect(inspector(page)).toContainText("Not applied.");
  await expectCode(codeField(page, "text"), 'f"{total:.2f}" +');
  await codeField(page, "text").fill('f"{total:.2f}"');
  await expectCode(textField(page), /sent = report\(text=f"{total:\.2f}"\) {2}# for the books/);

  await run(page);
  expect(posted(mock)).toEqual([{ text: "1319.60" }]);
  await expect(inspector(page)).toContainText('Last run: "1319.60"');
  await openText(page);
  await textField(page).locator(".cm-line").nth(1).hover({ position: { x: 25, y: 10 } });
  await expect(page.getByRole("tooltip")).toContainText(/in the last run1319\.6/);

  await button(page, "Write text as an expression").click();
  await codeField(page, "text").fill("Later");
  expect((await exported(page)).steps.map((step) => step.name)).toEqual(["list_orders", "python:lines", "report"]);
});

const BATCHES = `rows = list_rows()
failed = []
for start in range(0, len(rows), 50):
    try:
        sent = upload(rows=rows[start:start + 100])
    except Exception:
        failed.append(f"{start + 1}-{min(start + 100, len(rows))}")
told = report(text="Failed: " + ", ".join(failed))
`;

test("250 rows go in batches of 100, and those that failed are reported", async ({ page, mock }) => {
  await build(page, mock, BATCHES);
  await select(page, (await exported(page)).steps.find((step) => step.name === "python:for")!.id!);
  await rewrite(codeField(page, "For"), "50", "100");
  await expectCode(textField(page), /for start in range\(0, len\(rows\), 100\):/);

  await run(page, "with 1 failure");
  expect(posted(mock).map((body) => body.rows?.length ?? body.text)).toEqual([100, 100, 50, "Failed: 101-200"]);
  await expect(inspector(page).getByRole("list", { name: "Gives" })).toContainText(/start.*integer/s);
  await select(page, "sent");
  await expectCode(codeField(page, "rows"), "rows[start:start + 100]");
  await expect(inspector(page)).toContainText('Last run: [{"id":201}');
});

test("tools, arguments, variables and fields are completed, in the text and in a field", async ({ page, mock }) => {
  await build(page, mock, "orders = list_orders()\n");
  const complete = async (typed: string, first: RegExp) => {
    await page.keyboard.type(typed);
    await expect(options(page).first()).toHaveText(first);
    await options(page).first().click();
  };
  await textField(page).press("ControlOrMeta+End");
  await complete("people = list_cu", /^list_customers/);
  await page.keyboard.type("()\n");
  await complete("for sale in orde", /^orderslist of object/);
  await page.keyboard.type(":\n");
  await page.keyboard.type("sent = report(");
  await expect(options(page)).toHaveText([/^subject=/, /^text=text, required/]);
  await complete("te", /^text=/);
  await complete("sale.am", /^amounttext/);
  await complete(", subject=str([1 for p in people if p.na", /^nametext/);
  await complete(".upp", /^uppermethod/);
  await page.keyboard.type("()");
  await expectCode(textField(page), /\n {4}sent = report\(text=sale\.amount, subject=str\(\[1 for p in people if p\.name\.upper\(\)\]\)\)$/);

  await page.keyboard.press("Tab");
  await expect(textField(page)).not.toBeFocused();
  await select(page, "sent");
  await codeField(page, "subject").press("ControlOrMeta+a");
  await complete("sale.em", /^emailtext/);
  await expectCode(textField(page), /subject=sale\.email\)/);
  expect((await exported(page)).steps.map((step) => step.name)).not.toContain("python:value");
});

test("a misspelt field is marked before the run, and mended in the text or the inspector", async ({ page, mock }) => {
  await build(page, mock, 'orders = list_orders()\nsent = report(text=", ".join(o.emial for o in orders))\n');
  await expect(markedLine(page, 2)).toHaveAttribute("data-note", /emial/);
  await expect(markedLine(page, 2).locator(".faulty")).toHaveText("emial");
  await header(page, "Run").click();
  await expect(page.getByText("Fix the 1 error")).toBeVisible();
  expect(mock.requests).toEqual([]);

  await openText(page);
  await markedLine(page, 2).click();
  await expectAccessible(page, ".dock");
  await page.locator(".text-footer .fixes button").first().click();
  await expectCode(textField(page), /o\.email for/);
  await button(page, "Undo").click();
  await select(page, "sent");
  await inspector(page).locator(".fixes button").first().click();
  await expectCode(codeField(page, "text"), '", ".join(o.email for o in orders)');
});

test("a click on a node both applies what was just typed and selects that node", async ({ page, mock }) => {
  await build(page, mock, 'orders = list_orders()\nsent = report(text=str(len(orders)))\n');
  await select(page, "sent");
  await codeField(page, "text").fill("str(len(orders) + 1)");
  await title(page, "orders").click({ delay: 100 });
  await expect(inspector(page).getByLabel("Step id")).toHaveValue("orders");
  await expectCode(textField(page), /len\(orders\) \+ 1/);
});

test("Stop ends an endless loop and its worker", async ({ page, mock }) => {
  await build(page, mock, "while True:\n    pass\n");
  const started = page.waitForEvent("worker");
  await header(page, "Run").click();
  const ended = (await started).waitForEvent("close");
  await header(page, "Stop").click();
  await expect(status(page)).toContainText("Stopped");
  await ended;
});

test("a link with Python is checked once the parser has come, and does not run without it", async ({ page, otherPage, mock, app }) => {
  await build(page, mock, "orders = list_orders()\nmails = [o.emial for o in orders]\n");
  const faulty = await exported(page);
  await otherPage.route("**/formats_bg.wasm", (route) => route.abort());
  await openWorkflow(otherPage, faulty, app.url);
  await expect(otherPage.getByText(/could not be downloaded/)).toBeVisible();
  await header(otherPage, "Run").click();
  await expect(otherPage.getByRole("dialog")).toBeHidden();

  await otherPage.unrouteAll();
  await button(otherPage, "Try again").click();
  await otherPage.getByRole("tab", { name: "Problems" }).click();
  await expect(otherPage.getByRole("tabpanel", { name: "Problems" })).toContainText("emial");
  expect(mock.requests).toEqual([]);
});

test("the editor is fetched on first need, again after a failure, and within the content policy", async ({ page, mock }) => {
  const violations: string[] = [];
  await page.exposeFunction("violated", (directive: string) => violations.push(directive));
  await page.addInitScript('addEventListener("securitypolicyviolation", (event) => violated(event.violatedDirective), true)');
  await page.route("**/code-editor.js", (route) => route.abort(), { times: 1 });
  await openWorkflow(page, shop(mock));
  await page.getByRole("tab", { name: "Text", exact: true }).click();
  await expect(page.getByText("The editor could not be downloaded.")).toBeVisible();
  await button(page, "Try again").click();

  await textField(page).pressSequentially("n = 1 / 2 if True else 3  # why?");
  await expect(page.getByRole("dialog")).toBeHidden();
  const keyword = textField(page).getByText("else", { exact: true });
  await expect(keyword).toHaveCSS("color", "rgb(138, 53, 184)");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(keyword).toHaveCSS("color", "rgb(211, 160, 255)");
  expect(violations).toEqual([]);
});

test("a file of Python opens with the tools that it calls", async ({ page, mock }) => {
  await openWorkflow(page, shop(mock));
  await pickFile(page, "plan.py", Buffer.from(TOTAL));
  await expect(node(page, "sent")).toBeAttached();
  await expect(page.getByText("list_customers")).toBeHidden();
  expect((await exported(page)).tools!.map((tool) => tool.name)).toEqual(["list_orders", "report"]);
});

test("a tool of the catalog is completed, and comes into the workflow when it is called", async ({ page, app }) => {
  await openWorkflow(page, { planwire: 1, steps: [] });
  await button(page, "Add tools").first().click();
  await page.getByLabel("Description, or its URL").fill(`${app.url}samples/openapi.json`);
  await button(page, "Import").click();
  await acceptTools(page);
  await openWorkflow(page, { planwire: 1, steps: [{ name: "set" }] });
  await openText(page);
  await textField(page).fill('w = get_weather(city="oslo".title())\nheat = w');
  await page.keyboard.type(".temp");
  await options(page).filter({ hasText: "temperature" }).click();
  await expect(node(page, "w")).toBeAttached();
  expect((await exported(page)).tools!.map((tool) => tool.name)).toEqual(["get_weather"]);
});

test("a model's change to Python is proposed as lines", async ({ page, mock }) => {
  await build(page, mock, TOTAL);
  scriptModel(mock, { text: TOTAL.replace('"Soon"', 'f"{total:.2f}"') });
  await connectModel(page, mock.url);
  await page.getByLabel("Task", { exact: true }).fill("send the total");
  await button(page, "Change").click();
  const changes = page.getByRole("dialog", { name: "Proposed change" }).getByRole("listitem");
  await expect(changes).toHaveText([/changed sent.*− sent = report\(text="Soon"\).*\+ sent = report\(text=f"{total:\.2f}"\)/s]);
  await button(page, "Accept").click();
  await expectCode(textField(page), /total:\.2f/);
});
