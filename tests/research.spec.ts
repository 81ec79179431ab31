// The web research example, against the real Playwright MCP server.

import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

import type { Page } from "@playwright/test";

import { actOn, lastResult, LOOK, REPORT_TABLE, serveBrowser } from "./support/browser-server.ts";
import { BINARY, example, expect, openWorkflow, ROOT, servePlanwire, test as base } from "./support/index.ts";
import type { Mock, Server, Workflow } from "./support/index.ts";
import { callReply, connectModel, MODELS, offeredTools, scriptModel } from "./support/model-server.ts";
import { dialog, goOn, header, panel, region, status } from "./support/run.ts";

base.describe.configure({ timeout: 180_000 });

const EXAMPLE = example("web-research");
const NOTES = (EXAMPLE.notes as { text: string }[]).map((note) => note.text).join("\n");
const [, VERSION, OPTIONS] = /^npx @playwright\/mcp@(\S+) (.*)$/m.exec(NOTES)!;
const [, RELAYED] = /^planwire serve --relay (\S+)$/m.exec(NOTES)!;

const test = base.extend<{ browserServer: Server; relay: Server }>({
  // Started as the example's note says, but on a free port.
  browserServer: async ({ launchOptions }, use, info) => {
    const options = OPTIONS.replace(`--port ${new URL(RELAYED).port}`, "--host 127.0.0.1 --port 0").split(" ");
    const server = await serveBrowser(options, launchOptions, info.outputPath("browser"));
    await use(server);
    await server.close();
  },
  relay: async ({ browserServer }, use) => {
    const server = await servePlanwire("--relay", browserServer.url);
    await use(server);
    await server.close();
  },
});

const planwire = async (...args: string[]) => JSON.parse((await promisify(execFile)(BINARY, args)).stdout);
const using = (server: Server): Workflow => JSON.parse(JSON.stringify(EXAMPLE).replaceAll(`${RELAYED}/`, server.url));

/** Text that would break out of a script or be taken for a reference, and two kinds of line end. */
const LIST = "Basil\r\nZoë's 🌻\n\"); document.title = `${1}`; // \\n </script>\nsource: input_model.output.goal";

/** A site whose form has a plain file field and a hidden one, and posts to the server. */
function serveShop(mock: Mock): void {
  const route = (name: string, html: string) =>
    mock.on(name, (_, response) => void response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(html));
  route("GET /", `<a href="about">About us</a> <a href="order">Order</a>`);
  route("GET /about", "<h1>Since 1902</h1>");
  route(
    "GET /order",
    `<form method="post" action="quote" enctype="multipart/form-data">
       <input name="customer" aria-label="Name"> <input type="file" name="photo" aria-label="Photo">
       <label for="list" style="display: block; cursor: pointer">Choose…</label> <input type="file" id="list" name="list" hidden>
       <button>Send</button>
     </form>`,
  );
  route("POST /quote", "<table><tr><th>Plant<th>Price<tr><td>Basil<td>€2,40<tr><td>=1+1<td>Not sold</table>");
}

async function start(page: Page, site: string): Promise<void> {
  await header(page, "Run").click();
  await dialog(page).getByLabel("site", { exact: true }).fill(site);
  await goOn(page);
}

test("the example declares the tools as the server that it names has them", async ({ browserServer }) => {
  const installed = readFileSync(path.join(ROOT, "tests/node_modules/@playwright/mcp/package.json"), "utf8");
  expect(JSON.parse(installed).version).toBe(VERSION);
  const offered: Workflow = await planwire("mcp", `${browserServer.url}mcp`);
  const declared = EXAMPLE.tools!.filter((tool) => tool.mcp);
  expect(declared).toHaveLength(8);
  for (const { name, input_schema } of declared) {
    const real = offered.tools!.find((tool) => tool.name === name);
    expect({ ...(real?.input_schema as object), $schema: undefined }, name).toEqual(input_schema);
  }
});

test("an agent browses through the relay, uploads the user's file once allowed, and saves a CSV", async ({
  page,
  mock,
  browserServer,
  relay,
}) => {
  serveShop(mock);
  const attach = actOn("attach_file", "Choose…", { file: { name: "other.txt", text: "The model's own" } });
  const model = scriptModel(
    mock,
    ...[
      actOn("browser_click", 'link "About us"'),
      callReply("browser_navigate_back", {}),
      actOn("browser_click", 'link "Order"'),
      actOn("browser_type", 'textbox "Name"', { text: "Ada" }),
      // This opens a file chooser, which blocks the page until it is closed. The path must not reach it.
      actOn("browser_click", 'button "Photo"'),
      callReply("browser_file_upload", { paths: [path.join(ROOT, "tests/package.json")] }),
      actOn("attach_file", 'button "Send"'),
      attach,
      attach,
      actOn("browser_click", 'button "Send"'),
      REPORT_TABLE,
    ].flatMap((action) => [LOOK, action]),
  );
  await openWorkflow(page, using(browserServer), relay.url);
  await connectModel(page, mock.url);
  await start(page, mock.url);
  const file = { name: "Zoë's list.csv", mimeType: "text/csv", buffer: Buffer.from(LIST) };
  await panel(page).getByLabel("File", { exact: true }).setInputFiles(file, { timeout: 60_000 });

  const download = page.waitForEvent("download");
  for (const [call, shown, decision] of [
    ["browser_type_16", "Ada", "Approve"],
    ["attach_file_28", file.name, "Approve"],
    ["attach_file_32", file.name, "Reject"],
    ["attach_file_36", file.name, "Approve"],
  ]) {
    const question = panel(page).getByRole("form", { name: `research › ${call}` });
    await expect(question).toContainText(shown, { timeout: 60_000 });
    await question.getByRole("button", { name: decision }).click();
  }
  expect((await download).suggestedFilename()).toBe("findings.csv");
  expect(await text(await (await download).createReadStream())).toBe(
    `item,finding,url\nBasil,"€2,40",${mock.url}quote\n'=1+1,Not sold,${mock.url}quote\n`,
  );
  // The agent got past the look that the chooser blocked, the wrong field and the rejection.
  await expect(status(page)).toContainText(/Succeeded in .*An agent went on after 2 failed calls and 1 rejected call/);
  await expect(region(page, "Result")).toContainText("Read 2 rows.");

  const posts = mock.requests.filter((request) => request.path === "/quote");
  expect(posts).toHaveLength(1);
  const form = await new Response(posts[0].body, { headers: { "content-type": posts[0].headers["content-type"]! } }).formData();
  const [list, photo] = [form.get("list"), form.get("photo")] as File[];
  expect([list.name, list.type, Buffer.from(await list.arrayBuffer())]).toEqual([file.name, file.mimeType, file.buffer]);
  expect([form.get("customer"), photo.size]).toEqual(["Ada", 0]);

  const [first] = model.chats;
  expect(lastResult(first)).toContain(JSON.stringify(LIST));
  const parameters = first.tools!.map((tool) => Object.keys(tool.function.parameters.properties ?? {}).join(" "));
  expect(Object.fromEntries(offeredTools(first).map((name, index) => [name, parameters[index]]))).toEqual({
    look: "",
    browser_click: "element target doubleClick button modifiers",
    browser_navigate_back: "",
    browser_type: "element target text submit slowly",
    attach_file: "target",
    browser_file_upload: "",
  });
  expect(lastResult(model.chats[14])).toContain("This is not a file field");
});

test("the binary runs it on the sample shop", async ({ app, mock, browserServer }, info) => {
  const actions = [
    actOn("browser_click", 'link "Get a quote"'),
    actOn("attach_file", 'button "Shopping list"'),
    actOn("browser_click", 'button "Send list"'),
    REPORT_TABLE,
  ];
  scriptModel(mock, ...actions.flatMap((action) => [LOOK, action]));
  const site = new URL(/"default":"http:[^"]*:8080\/([^"]*)"/.exec(JSON.stringify(EXAMPLE))![1], app.url).href;
  writeFileSync(info.outputPath("research.json"), JSON.stringify(using(browserServer)));
  const result = await planwire(
    ...["run", info.outputPath("research.json"), "--input", JSON.stringify({ site }), "--yes"],
    ...["--file", `file=${path.join(ROOT, "public/data/seed-shop/list.txt")}`, "--output-dir", info.outputPath("out")],
    ...["--provider", "openai", "--url", `${mock.url}v1`, "--model", MODELS[0]],
  );
  expect(result.summary).toBe("Read 4 rows.");
  const rows = ['Basil,"€2.40, In stock"', 'Sunflower,"€1.95, Back in March"', 'Tomato,"€3.10, In stock"', 'Wasabi,"None, Not sold here"'];
  const csv = `item,finding,url\n${rows.map((row) => `${row},${site}quote.html\n`).join("")}`;
  expect(readFileSync(info.outputPath("out/findings.csv"), "utf8")).toBe(csv);
});

test("without the relay or the server, it says what to start before it asks for anything", async ({
  page,
  mock,
  browserServer,
  relay,
}) => {
  const model = scriptModel(mock, LOOK);
  const { origin } = new URL(browserServer.url);
  await openWorkflow(page, using(browserServer));
  await connectModel(page, mock.url);
  await start(page, mock.url);
  await expect(panel(page).getByRole("alert")).toContainText(`planwire serve --relay ${origin}`);

  await browserServer.close();
  await openWorkflow(page, using(browserServer), relay.url);
  await connectModel(page, mock.url);
  await start(page, mock.url);
  await expect(panel(page).getByRole("alert")).toContainText(new RegExp(`${origin}.*that the server is running`));
  expect(model.chats).toEqual([]);
});
