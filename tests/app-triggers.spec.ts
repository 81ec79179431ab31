// What the apps' ready-made polls find, on servers that the tests play and on a real Gitea. These run the binary, and no browser.

import { expect, test } from "@playwright/test";

import { madeUp } from "./support/apps/arguments.ts";
import { DESCRIBED, descriptionOf, HAS_DESCRIPTIONS } from "./support/apps/description.ts";
import { toRequest } from "./support/apps/objections.ts";
import { importApp, INDEX, planwire, playing, type Answer, type Json, type Sent } from "./support/apps/run.ts";
import { serveWithData } from "./support/owner.ts";
import { HAS_REAL_APIS, serveGitea } from "./support/real-apis.ts";
import { allRuns } from "./support/traffic.ts";

const SINCE = "2026-03-01T12:00:00Z";
const SECONDS = Date.parse(SINCE) / 1000;
/** The first is before `SINCE`, though it reads as later. */
const [OLD, NEW, NEWER] = ["2026-03-01T13:30:00+02:00", "2026-03-01T12:05:00Z", "2026-03-01T12:06:00.123Z"];

const query = (request: Sent, name: string) => request.url.searchParams.get(name);

/** The items that a tool's poll finds since `SINCE`, and what it sent, which the app's description has to allow. */
async function look(app: string, name: string, args: Json, answer: Answer) {
  return playing(app, answer, async ({ app: { tools }, call, requests }) => {
    const { trigger } = tools.find((tool: Json) => tool.name === name).starts[0];
    const [items] = Object.values<Json[]>(await call(name, { ...args, ...(trigger.since && { [trigger.since]: SINCE }) }));
    if (HAS_DESCRIPTIONS && DESCRIBED.includes(app)) {
      const description = descriptionOf(app);
      for (const request of requests) expect(await toRequest(description, request)).toEqual([]);
    }
    return { items: items!, keys: items!.map((item) => item[trigger.key]), requests };
  });
}

test("a new issue of GitHub is neither a pull request nor an old issue that has changed", async () => {
  const issue = (number: number, created_at: string, more = {}) => {
    return { id: 100 + number, number, title: "", state: "closed", html_url: "", user: null, labels: [], comments: 0, created_at, updated_at: NEWER, closed_at: null, ...more };
  };
  const listed = [issue(4, NEWER), issue(3, NEW, { pull_request: { url: "u" } }), issue(2, NEW), issue(1, OLD)];
  const { keys, requests } = await look("github", "github_list_new_issues", { owner: "a", repo: "b" }, () => listed);
  expect(keys).toEqual([102, 104]);
  expect([query(requests[0]!, "state"), Date.parse(query(requests[0]!, "since")!)]).toEqual(["all", SECONDS * 1000]);
});

test("a new mail comes with its content, and an empty mailbox has none", async () => {
  const answer = (request: Sent) => {
    const id = request.url.pathname.split("/")[6];
    if (id) return { id, payload: { headers: [{ name: "Subject", value: `About ${id}` }] } };
    return query(request, "q") === `(in:inbox) after:${SECONDS}` ? { messages: ["b", "a"].map((id) => ({ id, threadId: id })) } : {};
  };
  expect((await look("gmail", "gmail_list_new_messages", {}, answer)).items).toMatchObject([{ id: "a", subject: "About a" }, { id: "b" }]);
  const none = await look("gmail", "gmail_list_new_messages", { query: "from:a OR from:b" }, answer);
  expect([none.keys, query(none.requests[0]!, "q")]).toEqual([[], `(from:a OR from:b) after:${SECONDS}`]);
});

test("a sheet's row keeps its key through sorting, edits and the removal of others", async () => {
  const rows = (values: unknown[][], args = {}) =>
    look("google-sheets", "sheets_identify_rows", { spreadsheet: "a", ...args }, () => ({ values: [["Name", "Qty", "Done"], ...values] }));
  const before = await rows([["Ada", 1], ["Bob", 2], ["Cy", 3]]);
  const after = await rows([["Cy", 3, "yes"], ["Dee", 4], ["Ada", 5], ["Ada", 6], ["", 7]]);
  expect(after.items.filter(({ key }) => !before.keys.includes(key))).toMatchObject([
    { row_number: 3, fields: { Name: "Dee", Qty: 4, Done: "" } },
    { row_number: 5, fields: { Name: "Ada", Qty: 6 } },
    { key: "", row_number: 6 },
  ]);
  const byTwo = await rows([["Ada", 1], ["Ada", 2]], { key_columns: ["Name", "Qty"] });
  expect((await rows([["Ada", 2]], { key_columns: ["Name", "Qty"] })).keys).toEqual([byTwo.keys[1]]);
  await expect(rows([], { key_columns: ["Nmae"] })).rejects.toThrow("no column ['Nmae']");
  expect((await look("google-sheets", "sheets_identify_rows", { spreadsheet: "a" }, () => ({}))).keys).toEqual([]);
});

test("Airtable, Notion and Drive are asked only for what was created since", async () => {
  const records = [NEWER, NEW].map((createdTime) => ({ id: createdTime, createdTime, fields: {} }));
  const airtable = await look("airtable", "airtable_list_new_records", { base_id: "a", table: "t" }, () => ({ records }));
  expect([airtable.keys, query(airtable.requests[0]!, "filterByFormula")]).toEqual([[NEW, NEWER], `IS_AFTER(CREATED_TIME(), '${SINCE}')`]);

  const results = [{ id: "p", url: "u", properties: { Qty: { type: "number", number: 2 } } }];
  const notion = await look("notion", "notion_list_new_rows", { database_id: "123" }, () => ({ data_sources: [{ id: "123" }], results, has_more: false }));
  expect(notion.items).toEqual([{ id: "p", url: "u", fields: { Qty: 2 } }]);
  expect(JSON.parse(notion.requests.at(-1)!.body.toString())).toEqual({
    filter: { timestamp: "created_time", created_time: { on_or_after: "2026-03-01T12:00:00+00:00" } },
  });

  const files = [NEWER, NEW].map((createdTime) => ({ id: createdTime, name: "", mimeType: "", createdTime }));
  const drive = await look("google-drive", "drive_list_new_files", { folder_id: "a'b" }, () => ({ files }));
  expect(drive.keys).toEqual([NEW, NEWER]);
  expect(query(drive.requests[0]!, "q")).toMatch(/^createdTime > '2026-03-01T12:00:00\+00:00' and .* and 'a\\'b' in parents$/);
});

test("a calendar's new event is not one that was moved or cancelled", async () => {
  const event = (id: string, created: string, more = {}) => ({ id, created, start: {}, end: {}, ...more });
  const items = [event("b", NEWER), event("moved", OLD), { id: "gone", status: "cancelled" }, event("a", NEW), event("a_1", NEW, { recurringEventId: "a" })];
  expect((await look("google-calendar", "calendar_list_new_events", {}, () => ({ items }))).keys).toEqual(["a", "b"]);
});

test("a chat's new messages are those of people, over as many pages as it takes", async () => {
  const messages = [{ ts: "4" }, { ts: "3", bot_id: "B" }, { ts: "2", subtype: "channel_join" }, { ts: "1", subtype: "file_share" }];
  const slack = await look("slack", "slack_list_new_messages", { channel: "C" }, () => ({ ok: true, messages }));
  expect([slack.keys, query(slack.requests[0]!, "oldest")]).toEqual([["1", "4"], `${SECONDS}`]);

  const posted = [NEWER, NEWER, NEW, OLD, OLD, OLD].map((timestamp, index) => {
    return { id: `${6 - index}`, channel_id: "1", content: "", timestamp, attachments: [], author: { id: "1", username: "", bot: index === 1 } };
  });
  const answer = (request: Sent) => posted.filter(({ id }) => BigInt(id) < BigInt(query(request, "before")!)).slice(0, 2);
  const discord = await look("discord", "discord_list_new_messages", { channel_id: "1" }, answer);
  expect([discord.keys, discord.requests.length]).toEqual([["4", "6"], 2]);
});

/** A workflow that a tool's ready-made trigger starts, and whose result is its input. */
function startedBy(app: Json, tool: Json, { trigger, input_schema }: Json, keys: Json = { args: madeUp(tool.input_schema, false) }): Json {
  const entry = trigger.type === "poll" ? { tool: tool.name, ...keys, ...trigger } : trigger;
  return { ...app, planwire: 2, input_schema, triggers: [entry], steps: [{ name: "output_model", args: { event: "source: input_model.output" } }] };
}

test("each ready-made trigger checks clean", async () => {
  for (const { name } of INDEX) {
    const app = await importApp(name, "https://app.example");
    for (const tool of app.tools) {
      for (const offer of tool.starts ?? []) {
        const { ok, stdout } = await planwire(["check", "-"], JSON.stringify(startedBy(app, tool, offer)));
        expect.soft({ ok, faults: stdout.match(/^\w+\[.*/gm) }, `${name}: ${offer.title}`).toEqual({ ok: true, faults: null });
      }
    }
  }
});

test("a server runs once for each new issue of a real Gitea, also one that came and was closed while it was down", async () => {
  test.skip(!HAS_REAL_APIS, "Gitea is not installed. `./dev test` installs it with micromamba.");
  test.setTimeout(120_000);
  const [gitea, server] = await Promise.all([serveGitea(), serveWithData()]);
  try {
    const open = (title: string, closed = false) => gitea.call("POST", "repos/lead/web/issues", { title, closed });
    await gitea.call("POST", "user/repos", { name: "web", auto_init: true, private: true });
    await open("Before");
    const app = await importApp("gitea", gitea.url);
    const tool = app.tools.find(({ name }: Json) => name === "gitea_list_new_issues");
    const document = startedBy(app, tool, tool.starts[0], { args: { owner: "lead", repo: "web" }, every_ms: 1000 });
    const keys = [{ name: "GITEA_TOKEN", origin: new URL(gitea.url).origin, value: gitea.token }];
    await server.api("workflows", "POST", { id: "issues", name: "Issues", document, secrets: { keys } });
    const titles = async () => {
      const runs = (await allRuns(server)).filter(({ status }) => status === "succeeded").reverse();
      return Promise.all(runs.map(async ({ id }) => (await server.api<Json>(`runs/${id}`)).input.title));
    };
    await open("First");
    await expect.poll(titles, { timeout: 30_000 }).toEqual(["First"]);

    await server.stop("SIGKILL");
    await gitea.call("PATCH", "repos/lead/web/issues/1", { title: "Edited" });
    await gitea.call("POST", "repos/lead/web/contents/new.txt", { content: "eA==", new_branch: "work" });
    await gitea.call("POST", "repos/lead/web/pulls", { title: "No issue", head: "work", base: "main" });
    await open("Closed", true);
    await open("Last");
    await server.start("0");
    await expect.poll(titles, { timeout: 30_000 }).toEqual(["First", "Closed", "Last"]);
  } finally {
    await Promise.all([server.close(), gitea.close()]);
  }
});
