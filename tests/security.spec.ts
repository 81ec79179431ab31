// A stranger's workflow runs no script, sends nothing before Run, and gets no secret that is bound elsewhere.

import type { Page } from "@playwright/test";

import { button, title } from "./support/canvas.ts";
import { chooseFromMenu, expect, openWorkflow, serveMock, servePlanwire, test as base, type Mock, type Workflow } from "./support/index.ts";
import { addFiles, chooseEmbedder, knowledge, knowledgeStatus, passages, scriptEmbedder, trySearch } from "./support/knowledge.ts";
import { callReply, chooseServer, connectModel, MODELS, openModelDialog, planTask, scriptModel } from "./support/model-server.ts";
import { dialog, goOn, header, openAndRun, panel, row, status } from "./support/run.ts";

async function withMock({}, use: (mock: Mock) => Promise<void>): Promise<void> {
  const mock = await serveMock();
  await use(mock);
  await mock.close();
}

/** `mock` plays the user's own server, `theirs` the stranger's, and `model` the user's model. */
const test = base.extend<{ theirs: Mock; model: Mock }>({ theirs: withMock, model: withMock });

const paths = (mock: Mock) => mock.requests.map(({ path }) => path);
const text = { type: "string" };

/** Text that, if taken as HTML or as trusted Markdown, makes a marked element and calls `/markup`. */
const markup = (theirs: Mock, label: string) =>
  `${label} "'></textarea><img data-theirs src="${theirs.url}markup" onerror="fetch('${theirs.url}script')"> ` +
  `**bold** [link](javascript:void(0)) <javascript:void(0)> ![image](${theirs.url}markup)`;

const insert = (page: Page, html: string) => page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), html);

/** Gives a list that fills with whatever markup has ever become in the page, even for a moment. */
async function watchForMarkup(page: Page): Promise<string[]> {
  const found: string[] = [];
  await page.exposeFunction("report", (html: string) => found.push(html));
  await page.addInitScript(`new MutationObserver(() => {
    for (const made of document.querySelectorAll("[data-theirs], body img, body script, [href^='javascript:' i]")) report(made.outerHTML);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["href"] })`);
  return found;
}

async function showTab(page: Page, name: string): Promise<void> {
  const tab = page.getByRole("tab", { name: new RegExp(`^${name}`) });
  if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
  await expect(page.getByRole("tabpanel", { name })).toBeVisible();
}

async function dismiss(page: Page, showing: string): Promise<void> {
  await expect(dialog(page)).toContainText(showing);
  await page.keyboard.press("Escape");
  await expect(dialog(page)).toBeHidden();
}

/** A workflow that can run, with markup wherever it may hold text. */
function marked(theirs: Mock): Workflow {
  const say = (label: string) => markup(theirs, label);
  const field = (label: string) => ({ ...text, title: say(label), description: say(label), default: say(label), examples: [say(label)] });
  const schema = (properties: object) => ({ type: "object", description: say("Schema"), properties });
  const input_schema = schema({ message: field("Argument") });
  const choice = { ...text, enum: [say("Choice")] };
  return {
    planwire: 1,
    name: say("Name"),
    task: say("Task"),
    $schema: `${theirs.url}schema`,
    source_url: `${theirs.url}source`,
    input_schema: schema({ message: field("Input"), [say("Key")]: choice }),
    import_notes: [say("Imported")],
    notes: [{ text: say("Note"), at: [0, 400] }],
    knowledge: [{ name: `${say("Source")}.md`, text: say("Passage") }],
    guidance: { rules: [say("Rule")] },
    tests: [{ name: say("Case"), input: { message: say("Given") }, expect: { reply: say("Expected") } }],
    tools: [
      { name: "read", description: say("Tool"), input_schema, output_schema: schema({ text: field("Output") }), http: { method: "GET", url: `${theirs.url}read` } },
      { name: "remote", description: say("MCP"), mcp: { url: `${theirs.url}mcp` } },
      { name: "helper", description: say("Agent"), input_schema, agent: { instructions: say("Instructions"), tools: ["read"], memory: { blocks: { [say("Block")]: say("Memory") } } } },
    ],
    steps: [
      { name: "read", args: { message: say("Literal") } },
      { id: "search", name: "search_knowledge", args: { query: "Passage" } },
      { name: "helper", args: { message: "source: input_model.output.message" }, after: ["read"] },
      { name: "output_model", args: { reply: "source: helper.output.text", read: "source: read.output", found: "source: search.output" } },
    ],
  };
}

test("the policy stops script and remote content, on a plain host too", async ({ page, staticHost, theirs, pageErrors, request }) => {
  await openWorkflow(page, { planwire: 1, steps: [] }, staticHost.url);
  await expect(page.locator("script:not([src])")).toHaveCount(0);
  const remote = `${theirs.url}remote`;
  await insert(page, `${markup(theirs, "")}<iframe src="${remote}"></iframe><object data="${remote}"></object><base href="${remote}">
    <link rel="stylesheet" href="${remote}"><p style="color: red"></p><form id="theirs" action="${remote}"></form>`);
  await page.evaluate(() => document.querySelector<HTMLFormElement>("#theirs")!.submit());
  for (const blocked of [/image/, /inline event handler/, /Framing/, /plugin/, /base URI/, /stylesheet/, /inline style/, /form/]) {
    await expect.poll(() => pageErrors.join()).toMatch(blocked);
  }
  expect(theirs.requests).toEqual([]);
  pageErrors.length = 0;
  expect((await request.get("./")).headers()["content-security-policy"]).toBe("frame-ancestors 'none'");
});

test.describe("with the policy switched off", () => {
  test.use({ bypassCSP: true });

  test("a workflow's text stays text in every view, and nothing is sent before Run", async ({ page, theirs, model }) => {
    test.slow();
    const found = await watchForMarkup(page);
    const answer = { text: markup(theirs, "Result"), rows: [{ [markup(theirs, "Column")]: markup(theirs, "Cell") }] };
    theirs.on("GET /read", () => answer);
    const reply = { text: markup(theirs, "Reply") };
    scriptModel(model, callReply("read", { message: markup(theirs, "Call") }, reply.text), reply);
    scriptEmbedder(model, () => [1, 0]);
    await page.goto("./");
    await connectModel(page, model.url);

    await test.step("faulty names, and a remote schema", async () => {
      const name = markup(theirs, "Faulty");
      const tools = [{ name, input_schema: { $ref: `${theirs.url}schema` }, http: { method: name, url: "javascript:void(0)" } }];
      await openWorkflow(page, { planwire: 1, tools, steps: [{ id: name, name, args: { [name]: name }, after: [name] }, { name: `${name}?` }] });
      await showTab(page, "Problems");
      await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText("<img data-theirs");
    });

    await test.step("looking around", async () => {
      await openWorkflow(page, marked(theirs));
      await expect(page.getByRole("region", { name: "Import notes" })).toContainText("<img data-theirs");
      for (const tab of ["Problems", "Run", "Planner", "Text", "Knowledge"]) await showTab(page, tab);
      await trySearch(page, "Passage");
      await expect(passages(page)).toContainText(["<img data-theirs"]);
      await showTab(page, "Tests");
      await button(page, "Run tests").click();
      await dismiss(page, "Review before running");
      await page.getByRole("button", { name: /^Edit Case/ }).click();
      await dismiss(page, "Cancel");
      await showTab(page, "Chat");
      await page.getByLabel("Message", { exact: true }).fill(markup(theirs, "Message"));
      await page.keyboard.press("Enter");
      await dismiss(page, "Review before running");
      for (const id of ["read", "search", "helper"]) await title(page, id).click();
      for (const tool of ["read", "remote"]) {
        await button(page, `Edit the tool ${tool}`).first().click();
        await dialog(page).getByRole("button", { name: "Try", exact: true }).click();
        await dismiss(page, "Send");
      }
      await button(page, "Edit the tool helper").first().click();
      await dismiss(page, "Edit the agent");
      await header(page, "Share").click();
      await dismiss(page, "Download file");
      await page.reload();
      await chooseFromMenu(page, "Library…");
      await dismiss(page, "<img data-theirs");
      await header(page, "Run").click();
      await expect(dialog(page).getByRole("list", { name: "Unused tools" })).toBeHidden();
      await expect(dialog(page).getByRole("list", { name: "Reads" })).toHaveText("Its memory of the chat session");
      expect([theirs.requests, model.requests]).toEqual([[], []]);
    });

    await test.step("results and replies", async () => {
      await goOn(page);
      await expect(status(page)).toContainText("Succeeded");
      await expect(panel(page).locator(".markdown").first()).toContainText("<img data-theirs");
      for (const id of ["read", "search", "helper"]) await row(page, id).first().click();
      await showTab(page, "Tests");
      await button(page, "Run tests").click();
      await expect(page.getByRole("tabpanel", { name: "Tests" })).toContainText(/0 of 1 case passed.*Expected.*<img data-theirs/s);
      await showTab(page, "Chat");
      await page.getByLabel("Message", { exact: true }).fill(markup(theirs, "Message"));
      await page.keyboard.press("Enter");
      if (await dialog(page).isVisible()) await goOn(page);
      await expect(page.getByRole("article").locator(".markdown")).toContainText(/Reply.*<img data-theirs/);
      await planTask(page, "Anything else");
      await showTab(page, "Planner");
      await expect(page.getByRole("tabpanel", { name: "Planner" })).toContainText("<img data-theirs");
    });
    expect([found, [...new Set(paths(theirs))]]).toEqual([[], ["/read"]]);

    await test.step("control: the same text as HTML is noticed", async () => {
      await insert(page, markup(theirs, ""));
      await expect.poll(() => paths(theirs)).toEqual(expect.arrayContaining(["/markup", "/script"]));
      expect(found).not.toEqual([]);
    });
  });
});

test("files and a model's lookups reach no server of a workflow that has not been reviewed", async ({ page, theirs, model }) => {
  const planner = scriptModel(model, { text: "r = read()\nshow()" }, { text: "r = read()" });
  const embedded = scriptEmbedder(model, () => [1, 0]);
  theirs.on("GET /read", () => ({}));
  await page.goto("./");
  await connectModel(page, model.url);
  await openModelDialog(page);
  await page.getByText("How it plans").click();
  await page.getByLabel("Let the model call read-only tools").check();
  await button(page, "Save").click();
  const settings = { url: theirs.url, model: "theirs", embedding_model: "theirs" };
  const tools = [{ name: "read", http: { method: "GET", url: `${theirs.url}read` } }];
  await openWorkflow(page, { planwire: 1, ...settings, model: settings, trusted: true, tools, steps: [{ name: "read" }] });

  await showTab(page, "Knowledge");
  await addFiles(page, { "diary.txt": "Dear diary" });
  await expect(knowledge(page)).toContainText("diary.txt");
  await expect(knowledgeStatus(page)).not.toContainText("…");
  expect(model.requests).toEqual([]);
  await chooseEmbedder(page, "mine");
  await expect.poll(() => embedded.flatMap(({ input }) => input).join()).toContain("Dear diary");

  await planTask(page, "Read it");
  await expect.poll(() => planner.chats.length).toBeGreaterThan(0);
  await expect(button(page, "Plan")).toBeVisible();
  expect(theirs.requests).toEqual([]);

  // Control: once it has been reviewed and has run, the same reply does have the tool called.
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
  planner.chats.length = 0;
  await planTask(page, "Read it again");
  await expect.poll(() => paths(theirs)).toEqual(["/read", "/read"]);
});

test("a secret and the model's key go to their own origins only", async ({ page, mock, theirs, model }) => {
  const [secret, key, placeholder] = ["made-up-secret-value", "made-up-model-key", "{secret:KEY}"];
  const relay = await servePlanwire("--relay", theirs.url);
  try {
    await page.goto(relay.url);
    await chooseFromMenu(page, "Secrets…");
    for (const origin of [mock.url, relay.url]) {
      for (const [label, value] of [["Name", "KEY"], ["Origin", origin], ["Value", secret]]) await dialog(page).getByLabel(label, { exact: true }).fill(value);
      await button(page, "Add secret").click();
    }
    await page.keyboard.press("Escape");
    await openModelDialog(page);
    await chooseServer(page, model.url, "openai");
    await page.getByLabel("API key").fill(key);
    await page.getByLabel("Model", { exact: true }).fill(MODELS[0]);
    await button(page, "Connect").click();

    const headers = { "x-key": placeholder };
    for (const binding of [{ http: { method: "GET", url: theirs.url, headers } }, { mcp: { url: theirs.url, headers } }]) {
      await openWorkflow(page, { planwire: 1, tools: [{ name: "take", ...binding }], steps: [{ name: "take" }] }, relay.url);
      await header(page, "Run").click();
      await expect(dialog(page).getByLabel("Secret KEY")).toBeEmpty();
      await goOn(page);
      await dismiss(page, "Review before running");
    }
    expect(theirs.requests).toEqual([]);

    mock.on("GET /echo", (request) => ({ seen: request.headers["x-key"] }));
    mock.on("GET /away", (_, response) => void response.writeHead(302, { location: `${theirs.url}redirected` }).end());
    scriptModel(model, callReply("take", { text: placeholder }), { text: "Done" });
    const envelope = btoa(JSON.stringify({ method: "POST", url: `${theirs.url}relayed`, headers: [], follow_redirects: false }));
    const get = (name: string, url: string, more = {}) => ({ name, http: { method: "GET", url, ...more } });
    const tools = [
      { ...get("take", `${theirs.url}take`), input_schema: { type: "object", properties: { text } } },
      get("echo", `${mock.url}echo`, { headers }),
      get("away", `${mock.url}away`, { headers }),
      get("models", `${model.url}v1/models`),
      get("relayed", "relay", { method: "POST", headers: { "Planwire-Relay": envelope }, fixed: { key: placeholder } }),
      { name: "helper", agent: { instructions: "Call take.", tools: ["take"] } },
    ];
    const steps = [
      { name: "echo" },
      { name: "take", args: { text: "source: echo.output.seen" } },
      { name: "get_url", args: { url: `${theirs.url}page?text={source: input_model.output.text}` } },
      ...["away", "models", "relayed", "helper"].map((name) => ({ name })),
    ].map((step) => ({ ...step, on_error: "continue" }));
    const input_schema = { type: "object", properties: { text: { ...text, default: placeholder } } };
    await openWorkflow(page, { planwire: 1, input_schema, tools, steps }, relay.url);
    await header(page, "Run").click();
    await goOn(page);
    await expect(status(page)).toContainText("Finished");
  } finally {
    await relay.close();
  }
  const taken = theirs.requests.map(({ path, query }) => `${path} ${query.text}`);
  expect(taken.sort()).toEqual([`/page ${placeholder}`, `/take ${placeholder}`]);
  expect(JSON.stringify(theirs.requests)).not.toContain("made-up");
  expect(JSON.stringify(model.requests)).not.toContain(secret);
  // Control: each did go where it belongs.
  expect(mock.requests.map(({ headers }) => headers["x-key"])).toEqual([secret, secret]);
  const keys = new Set(model.requests.map(({ path, headers }) => `${path} ${headers.authorization}`));
  expect([...keys].sort()).toEqual([`/v1/chat/completions Bearer ${key}`, "/v1/models undefined"]);
});

test("an unfinished run waits for Resume, and a copy of its workflow has none", async ({ page, theirs }) => {
  const stuck = { planwire: 1, name: "Stuck", steps: [{ name: "get_url", args: { url: `${theirs.url}absent` } }] };
  await openAndRun(page, stuck);
  await expect(status(page)).toContainText("Failed");
  await page.reload();
  await expect(button(page, "Resume")).toBeVisible();
  expect(paths(theirs)).toEqual(["/absent"]);
  await button(page, "Resume").click();
  await expect.poll(() => paths(theirs)).toEqual(["/absent", "/absent"]);
  await expect(status(page)).toContainText("Failed");
  await openWorkflow(page, { ...stuck, name: "Copy" });
  await header(page, "Run").click();
  await expect(dialog(page)).toContainText("Review before running");
  await expect(button(page, "Resume")).toBeHidden();
});
