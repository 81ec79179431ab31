// What the apps' tools do, on servers that the tests play and on a real Gitea. These run the binary, and no browser.

import { writeFileSync } from "node:fs";

import { expect, test } from "@playwright/test";

import { madeUp } from "./support/apps/arguments.ts";
import { importApp, INDEX, KEY, planwire, playing, runSteps, type Json, type Sent } from "./support/apps/run.ts";
import { HAS_REAL_APIS, PASSWORD, serveGitea, type Gitea } from "./support/real-apis.ts";

const BYTES = Buffer.from([0xfb, 0xff, 0xfe, 0, 13, 10, 0x3f]);
const FILE = { base64: BYTES.toString("base64"), content_type: "application/pdf", size: BYTES.length, filename: "Q1 é.pdf" };

const bodyOf = (request: Sent): Json => JSON.parse(request.body.toString() || "{}");
const routeOf = (request: Sent) => decodeURIComponent(request.url.pathname);
const writes = (requests: Sent[]) => requests.filter(({ method }) => method !== "GET");
const sheet = (values?: unknown[][]) => (request: Sent) => (request.method === "GET" ? { values } : {});

test("an app is found whatever the case and the spaces, and serves a plan as its tools", async ({}, info) => {
  for (const name of ["Google Sheets", "googlesheets", "SHEETS"]) {
    expect(JSON.parse((await planwire(["import", "--app", name])).stdout).name).toBe("Google Sheets");
  }
  const unknown = await planwire(["import", "--app", "google"]);
  expect(unknown.ok).toBe(false);
  for (const { name } of INDEX) expect(unknown.stderr).toContain(name);
  for (const base of ["https://git.example/tea", "https://git.example/tea/api/v1/"]) {
    const [tool] = (await importApp("gitea", base)).tools;
    expect([tool.http.url, tool.sign_in.GITEA_TOKEN.token_url]).toEqual(["https://git.example/tea/api/v1/user", "https://git.example/tea/login/oauth/access_token"]);
  }
  await playing("google-sheets", sheet([["n"], [2], [3]]), async ({ app, origin }) => {
    writeFileSync(info.outputPath("sheets.json"), JSON.stringify(app));
    const plan = 'table = sheets_read_rows(spreadsheet="id")\nreturn {"sum": sum(row["n"] for row in table.rows)}';
    const ran = await planwire(["run", "-", "--tools", info.outputPath("sheets.json"), "--secret", `GOOGLE@${origin}`], plan, { GOOGLE: KEY });
    expect(JSON.parse(ran.stdout)).toEqual({ sum: 5 });
  });
});

/** How each API gives a page that holds `items`, and leads on to the page `next`. */
const PAGES: Record<string, (items: Json[], next: string | undefined, request: Sent) => unknown> = {
  gmail: (messages, nextPageToken) => ({ messages, nextPageToken }),
  "google-drive": (files, nextPageToken) => ({ files, nextPageToken }),
  "google-calendar": (items, nextPageToken) => ({ items, nextPageToken }),
  slack: (items, next, { url }) => {
    const list = { "conversations.list": "channels", "users.list": "members" }[url.pathname.slice(5)] ?? "messages";
    return { ok: true, [list]: items, response_metadata: { next_cursor: next ?? "" } };
  },
  discord: (items, _, { url }) => (url.pathname.endsWith("members") ? items.map((user) => ({ user })) : items),
  notion: (results, next) => ({ results, next_cursor: next ?? null, has_more: Boolean(next) }),
  airtable: (items, offset, { url }) => ({ [url.pathname.endsWith("bases") ? "bases" : "records"]: items, offset }),
  github: (items, next, { url }) =>
    Response.json(url.pathname.startsWith("/search") ? { total_count: 3, items } : items, {
      headers: next ? { link: `<${url.origin}${url.pathname}?page=${next}>; rel="next"` } : {},
    }),
  gitea: (items) => items,
  stripe: (data, next) => ({ data, has_more: Boolean(next) }),
};

for (const [name, page] of Object.entries(PAGES)) {
  test(`each list of ${name} is read to its end`, async () => {
    // Whichever way it is asked for, the second page is at 2 and nothing is at 3.
    const answer = (request: Sent) => {
      const given = { ...Object.fromEntries(request.url.searchParams), ...bodyOf(request) };
      const at = ["page", "pageToken", "cursor", "start_cursor", "offset", "starting_after", "before", "after"].map((key) => given[key]).find(Boolean) ?? "1";
      const ids = { 1: ["1", "2"], 2: ["3"] }[at as string] ?? [];
      return page(ids.map((id) => ({ id })), at === "1" ? "2" : undefined, request);
    };
    await playing(name, answer, async ({ app, run }) => {
      const lists = app.tools.filter((tool: Json) => tool.paging);
      const { result, stderr } = await run(lists.map(({ name, input_schema }: Json) => ({ name, args: madeUp(input_schema, false), pages: "all" })));
      expect(lists.length).toBeGreaterThan(0);
      for (const { name } of lists) expect(JSON.stringify(result?.[name])?.match(/(?<="id":")\d/g), `${name}\n${stderr}`).toEqual(["1", "2", "3"]);
    });
  });
}

test("a sheet is read by its header, past a title, gaps, short rows and repeated names", async () => {
  const values = [["", "Orders"], [], ["", "Name ", "Qty", "Name", "", "Name_2"], ["", "Ada", 0, "x", false], [], ["", " "], ["", "Bob"]];
  await playing("google-sheets", sheet(values), async ({ call, requests }) => {
    const table = await call("sheets_read_rows", { spreadsheet: "https://docs.google.com/spreadsheets/d/1aB/edit#gid=0", sheet: "Ada's Q1/Q2" });
    expect(routeOf(requests[0]!)).toBe("/v4/spreadsheets/1aB/values/'Ada''s Q1/Q2'");
    expect(table.rows).toEqual([
      { Name: "Ada", Qty: 0, Name_3: "x", E: false, Name_2: "" },
      { Name: "Bob", Qty: "", Name_3: "", E: "", Name_2: "" },
    ]);
    expect(table.row_numbers).toEqual([4, 7]);
    expect((await call("sheets_read_rows", { spreadsheet: "a", header_row: 4 })).columns).toEqual(["Ada", "0", "x", "False"]);
    await expect(call("sheets_read_rows", { spreadsheet: "a", header_row: 2 })).rejects.toThrow("Row 2 is empty");
  });
  await playing("google-sheets", sheet([["Email"], ["a@example.com", "a note"], ["b@example.com"]]), async ({ call }) => {
    expect((await call("sheets_read_rows", { spreadsheet: "a" })).columns).toEqual(["Email", "B"]);
  });
});

test("the header is found under titles, and where it is in doubt the rows to choose from are named", async () => {
  const cases: [number | number[], unknown[][]][] = [
    [2, [["Q3 orders", "", "Updated 3 Jan"], ["Name", "Qty", "Price", "Qty", "", "Note "], ["Ada", 2, 3.5, 1, "x"]]],
    [3, [["Budget"], ["Prepared by", "Ada"], ["Item", "Cost", "Owner", "Due"], ["Pen", 2, "Bob", "1/2/26"]]],
    [2, [["Sales"], ["", 2024, 2025], ["North", 1, 2], ["South", 5, 9]]],
    [2, [["Sales"], ["Region", 2024, 2025], ["North", 1, 2]]],
    [2, [["Contacts"], ["Name", "Email"], ["Ada", "a@example.com"]]],
    [2, [["Log"], ["When", "Who", "What"]]],
    [1, [["", 2024, 2025], ["North", 1, 2]]],
    [1, [["", "Mon", "Tue"], ["Ada", "in", "out"], ["Bob", "out", "in"]]],
    [1, [["Name", "City"], ["Ada", "London", "a note"], ["Bob", "Paris"]]],
    [1, [["Name", "", "Qty"], ["Ada", "x", 1], ["Bob", "y", 2]]],
    [1, [["Name", "Qty"], ["Ada", 1], ["Bob", "none"], ["Cy", 2]]],
    [[1, 2], [["Q3 orders", "Updated 3 Jan"], ["Name", "Qty"], ["Ada", 2]]],
    [[1, 2], [["Staff", "", "Draft"], ["Name", "City", "Team"], ["Ada", "London", "Web"]]],
    [[1, 2], [["Readings"], [5, 10, 20], [1, 7, 3]]],
    [[1, 5], [["Name", "Qty"], ["Ada", 1], ["Bob", 2], [], ["Item", "Cost", "Owner", "Due"], ["Pen", 2, "Bob", "1/2/26"]]],
  ];
  const answer = (request: Sent) => ({ values: cases[Number(routeOf(request).split("/")[3])]![1] });
  await playing("google-sheets", answer, async ({ call }) => {
    for (const [index, [expected, values]] of cases.entries()) {
      const named = ({ message }: Error) => message.match(/The header may be .*`header_row`/)?.[0].match(/(?<=row )\d+/g)?.map(Number) ?? message;
      const found = await call("sheets_read_rows", { spreadsheet: `${index}` }).then((table) => table.header_row, named);
      expect.soft(found, JSON.stringify(values)).toEqual(expected);
    }
  });
});

test("the tab that an address links to is the one that is read and written, unless a sheet is named", async () => {
  const sheets = [{ properties: { sheetId: 777, title: "Late" } }, { properties: { sheetId: 0, title: "Orders" } }];
  const about = { spreadsheetId: "a", spreadsheetUrl: "", properties: { title: "Shop" }, sheets };
  const answer = (request: Sent) => (routeOf(request).includes("/values/") ? sheet([["n"], [1]])(request) : about);
  await playing("google-sheets", answer, async ({ call, requests }) => {
    const at = (end: string) => `https://docs.google.com/spreadsheets/d/a/edit${end}`;
    await call("sheets_append_rows", { spreadsheet: at("?gid=777#gid=777"), rows: [{ n: 2 }] });
    await call("sheets_update_row", { spreadsheet: at("#gid=0&range=A1"), row_number: 2, changes: { n: 3 } });
    await call("sheets_read_rows", { spreadsheet: at("#gid=5"), sheet: "Mine" });
    await expect(call("sheets_append_rows", { spreadsheet: at("#gid=5"), rows: [{ n: 2 }] })).rejects.toThrow(/gid=5.*'Late', 'Orders'/);
    const ranges = requests.flatMap((request) => routeOf(request).split("/values/").slice(1));
    expect(ranges).toEqual(["'Late'", "'Late'!A1:A:append", "'Orders'", "'Orders'!A2", "'Mine'"]);
  });
});

test("rows are placed by the sheet's header as raw values, and an unknown column stops all of them", async () => {
  await playing("google-sheets", sheet([["Orders"], ["Name", "Qty", "Note"], ["Ada", 1]]), async ({ call, requests }) => {
    const append = (rows: Json[]) => call("sheets_append_rows", { spreadsheet: "a", sheet: "My tab", rows });
    await expect(append([{ Name: "Bob" }, { Nmae: "Cy" }])).rejects.toThrow("no column ['Nmae']");
    expect(await append([])).toEqual({ appended: 0 });
    expect(writes(requests)).toEqual([]);
    expect(await append([{ Note: "=1+1", Name: "007" }, { Qty: 2, Name: null, Note: ["é"] }])).toEqual({ appended: 2 });
    await call("sheets_update_row", { spreadsheet: "a", row_number: 3, changes: { Qty: 5 } });
    expect(writes(requests).map((it) => [routeOf(it), it.url.searchParams.get("valueInputOption"), bodyOf(it).values])).toEqual([
      ["/v4/spreadsheets/a/values/'My tab'!A2:A:append", "RAW", [["007", "", "=1+1"], ["", 2, '["é"]']]],
      ["/v4/spreadsheets/a/values/A3", "RAW", [[null, 5, null]]],
    ]);
  });
  await playing("google-sheets", sheet(), async ({ call, requests }) => {
    await call("sheets_append_rows", { spreadsheet: "a", rows: [{ x: 1 }, { y: 2 }] });
    expect(bodyOf(requests.at(-1)!).values).toEqual([["x", "y"], [1, ""], ["", 2]]);
  });
});

test("Gmail sends a message from fields, with its attachment's bytes", async () => {
  await playing("gmail", () => ({ id: "m1" }), async ({ call, requests }) => {
    const fields = { to: "ada@example.com", bcc: ["bob@example.com"], subject: "Report", text: "Hello", attachments: [FILE] };
    expect(await call("gmail_send_message", fields)).toEqual({ id: "m1" });
    await call("gmail_create_draft", { to: "ada@example.com", subject: "???>>>", text: "???>>>" });
    const [sent, draft] = requests.map(bodyOf);
    for (const raw of [sent.raw, draft.message.raw]) expect(raw).toMatch(/^[\w-]+=*$/);
    const mail = Buffer.from(sent.raw, "base64url").toString();
    for (const part of ["To: ada@example.com", "Bcc: bob@example.com", "Subject: Report", "Hello", FILE.base64]) expect(mail).toContain(part);
  });
});

test("Gmail reads a message's nested parts, and downloads its attachment", async () => {
  const text = { mimeType: "text/plain", filename: "", body: { data: Buffer.from("Grüße??>").toString("base64url") } };
  const attached = { mimeType: FILE.content_type, filename: FILE.filename, body: { attachmentId: "a1", size: FILE.size } };
  const payload = { headers: [{ name: "FROM", value: "ada@example.com" }], parts: [{ mimeType: "multipart/alternative", parts: [text] }, attached] };
  const answer = (request: Sent) => (routeOf(request).endsWith("/attachments/a1") ? { data: BYTES.toString("base64url") } : { id: "m1", payload });
  await playing("gmail", answer, async ({ call }) => {
    const message = await call("gmail_read_message", { message_id: "m1" });
    expect(message).toMatchObject({ sender: "ada@example.com", text: "Grüße??>", html: "" });
    expect(await call("gmail_download_attachment", { message_id: "m1", attachment: message.attachments[0] })).toEqual(FILE);
  });
});

test("Drive keeps the bytes of what it downloads and uploads, and a searched name stays text", async () => {
  const stored: Json = { json: ["application/json", '{ "a": 1.0 }'], empty: ["text/plain", ""], sheet: ["application/vnd.google-apps.spreadsheet"] };
  const answer = ({ method, url }: Sent) => {
    const [id, exported] = url.pathname.split("/").slice(4);
    if (method === "POST") return { id: "new", name: FILE.filename, mimeType: FILE.content_type };
    if (!id) return { files: [] };
    if (exported) return new Response(BYTES, { headers: { "content-type": url.searchParams.get("mimeType")! } });
    const [mimeType, content] = stored[id];
    return url.searchParams.has("alt") ? new Response(content, { headers: { "content-type": mimeType } }) : { id, name: id, mimeType };
  };
  await playing("google-drive", answer, async ({ call, requests }) => {
    for (const file_id of ["json", "empty"]) expect(atob((await call("drive_download_file", { file_id })).base64)).toBe(stored[file_id][1]);
    expect(await call("drive_download_file", { file_id: "sheet" })).toMatchObject({ base64: FILE.base64, filename: "sheet.xlsx" });
    await expect(call("drive_download_file", { file_id: "json", export_as: "pdf" })).rejects.toThrow("converts only");

    await call("drive_find_files", { name: "Ada's \\" });
    expect(requests.at(-1)!.url.searchParams.get("q")).toBe("name contains 'Ada\\'s \\\\' and trashed = false");

    const content = Buffer.concat([BYTES, Buffer.from("\r\n--planwire-part\r\n")]);
    await call("drive_upload_file", { file: { ...FILE, base64: content.toString("base64") }, folder_id: "f" });
    const { headers, body } = requests.at(-1)!;
    const boundary = /^multipart\/related; boundary=(.+)/.exec(headers["content-type"]!)![1];
    const [, details, bytes] = `\r\n${body.toString("latin1")}`.split(`\r\n--${boundary}`).map((part) => part.slice(part.indexOf("\r\n\r\n") + 4));
    expect([JSON.parse(details!), bytes]).toEqual([{ name: FILE.filename, parents: ["f"] }, content.toString("latin1")]);
  });
});

test("Telegram sends and downloads a document", async () => {
  const result = { message_id: 1, date: 1, chat: { id: 1, type: "private" }, file_path: "documents/file_1.pdf" };
  const answer = (request: Sent) => (routeOf(request) === `/file/bot${KEY}/${result.file_path}` ? new Response(BYTES) : { ok: true, result });
  await playing("telegram", answer, async ({ call, requests }) => {
    await call("telegram_send_document", { chat_id: -100, document: FILE });
    expect(requests[0]!.body.includes(BYTES) && requests[0]!.body.includes(`filename="${FILE.filename}"`)).toBe(true);
    expect(await call("telegram_download_file", { file_id: "f" })).toMatchObject({ base64: FILE.base64, filename: "file_1.pdf" });
  });
});

test("Notion's rows are read and written as plain values", async () => {
  const properties = {
    Name: { type: "title", title: [{ plain_text: "A" }, { plain_text: "da" }] },
    Tags: { type: "multi_select", multi_select: [{ id: "1", name: "x" }] },
    Stage: { type: "select", select: null },
    Due: { type: "date", date: { start: "2025-01-02", end: null } },
    Done: { type: "checkbox", checkbox: false },
    Sum: { type: "formula", formula: { type: "number", number: 0 } },
  };
  const page = { id: "p", url: "u", properties };
  await playing("notion", () => ({ ...page, data_sources: [{ id: "s" }], results: [page], has_more: false }), async ({ call, requests }) => {
    const { rows } = await call("notion_read_rows", { database_id: "d" });
    expect(rows).toEqual([{ id: "p", url: "u", fields: { Name: "Ada", Tags: ["x"], Stage: null, Due: "2025-01-02", Done: false, Sum: 0 } }]);
    await call("notion_add_row", { database_id: "d", fields: { Name: "Bob", Tags: ["y"], Stage: "New", Due: "2025-02-03", Done: false } });
    expect(bodyOf(requests.at(-1)!).properties).toEqual({
      Name: { title: [{ text: { content: "Bob" } }] },
      Tags: { multi_select: [{ name: "y" }] },
      Stage: { select: { name: "New" } },
      Due: { date: { start: "2025-02-03" } },
      Done: { checkbox: false },
    });
    await expect(call("notion_update_row", { page_id: "p", fields: { Nmae: "x" } })).rejects.toThrow("no column ['Nmae']");
    await expect(call("notion_update_row", { page_id: "p", fields: { Sum: 1 } })).rejects.toThrow("cannot be set");
  });
});

async function tokenFor(gitea: Gitea, name: string, scopes: string[]): Promise<string> {
  const headers = { authorization: `Basic ${btoa(`lead:${PASSWORD}`)}`, "content-type": "application/json" };
  const reply = await fetch(`${gitea.url}api/v1/users/lead/tokens`, { method: "POST", headers, body: JSON.stringify({ name, scopes }) });
  return ((await reply.json()) as Json).sha1;
}

test("each of Gitea's tools works on a real Gitea, with a token of just its scopes", async () => {
  test.skip(!HAS_REAL_APIS, "Gitea is not installed. `./dev test` installs it with micromamba.");
  test.setTimeout(180_000);
  const gitea = await serveGitea();
  try {
    const [app, repo, issue] = [await importApp("gitea", gitea.url), { owner: "lead", repo: "web" }, { owner: "lead", repo: "web", issue_number: 1 }];
    await gitea.call("POST", "user/repos", { name: "web", auto_init: true, private: true });
    await gitea.call("POST", "repos/lead/web/contents/new.txt", { content: "eA==", new_branch: "work" });
    await gitea.call("POST", "repos/lead/web/releases", { tag_name: "v1", target_commitish: "main" });
    for (let number = 0; number < 51; number++) await gitea.call("POST", "repos/lead/web/labels", { name: `label ${number}`, color: "#ff0000" });
    const calls: [string, Json, Json][] = [
      ["get_my_profile", {}, { login: "lead" }],
      ["list_repositories", {}, [{ full_name: "lead/web" }]],
      ["get_repository", repo, { private: true }],
      ["create_issue", { ...repo, title: "Crash", body: "é" }, { number: 1, assignees: null }],
      ["update_issue", { ...issue, assignees: ["lead"], state: "closed" }, { title: "Crash", state: "closed" }],
      ["add_labels", { ...issue, labels: ["label 7"] }, [{ name: "label 7" }]],
      ["add_comment", { ...issue, body: "Seen" }, { body: "Seen" }],
      ["create_pull_request", { ...repo, title: "Fix", head: "work", base: "main" }, { number: 2 }],
      ["get_issue", issue, { assignees: [{ login: "lead" }] }],
      ["list_issues", { ...repo, state: "all" }, [{ number: 1 }]],
      ["list_issues", { ...repo, state: "all", labels: ["label 8"] }, []],
      ["list_new_issues", repo, { issues: [{ number: 1 }] }],
      ["list_new_issues", { ...repo, since: "2999-01-01T00:00:00Z" }, { issues: [] }],
      ["list_labels", repo, Array(51).fill({ color: "ff0000" })],
      ["list_comments", issue, [{ body: "Seen" }]],
      ["list_pull_requests", repo, [{ head: { ref: "work" } }]],
      ["list_commits", { ...repo, branch: "work" }, [{}, {}]],
      ["list_releases", repo, [{ tag_name: "v1" }]],
    ];
    expect(new Set(calls.map(([name]) => `gitea_${name}`))).toEqual(new Set(app.tools.map((tool: Json) => tool.name)));
    for (const [index, [short, args, expected]] of calls.entries()) {
      const named = (wanted: string) => app.tools.find((tool: Json) => tool.name === `gitea_${wanted}`);
      const { name, paging, sign_in = named("list_issues").sign_in } = named(short);
      const key = await tokenFor(gitea, `token ${index}`, sign_in.GITEA_TOKEN.scopes);
      const { result, stderr } = await runSteps(app, gitea.url, [{ name, args, ...(paging && { pages: "all" }) }], key);
      expect(result?.[name], stderr).toMatchObject(expected);
      expect(stderr).not.toMatch(/warning/i);
    }
    const tested = (key: string) => fetch(app.tools[0].sign_in.GITEA_TOKEN.test_url, { headers: { authorization: `Bearer ${key}` } });
    expect([(await tested(await tokenFor(gitea, "least", ["read:issue"]))).status, (await tested("0".repeat(40))).status]).toEqual([200, 401]);
  } finally {
    await gitea.close();
  }
});

test("the scopes that Gitea's whole API is given are enough for each read on a real Gitea", async () => {
  test.skip(!HAS_REAL_APIS, "Gitea is not installed. `./dev test` installs it with micromamba.");
  test.setTimeout(180_000);
  const gitea = await serveGitea();
  try {
    await gitea.call("POST", "user/repos", { name: "lead" });
    const description = await (await fetch(`${gitea.url}swagger.v1.json`)).text();
    const { tools } = JSON.parse((await planwire(["import", "-", "--app", "gitea", "--base-url", `${gitea.url}api/v1`], description)).stdout);
    const reads = tools.filter((tool: Json) => tool.http.method === "GET");
    const [keys, refused] = [new Map<string, string>(), [] as string[]];
    for (const { name, http, sign_in } of reads) {
      // Gitea makes no token without a scope, and this one allows nothing.
      const scopes: string[] = sign_in.GITEA_TOKEN.scopes ?? ["read:misc"];
      if (!keys.has(scopes.join())) keys.set(scopes.join(), await tokenFor(gitea, `token ${keys.size}`, scopes));
      const reply = await fetch(http.url.replace(/\{.*?\}/g, "lead"), { headers: { authorization: `Bearer ${keys.get(scopes.join())}` } });
      if ((await reply.text()).includes("required scope")) refused.push(name);
    }
    expect(reads.length).toBeGreaterThan(100);
    expect([...keys.values()]).not.toContain(undefined);
    expect(refused).toEqual([]);
  } finally {
    await gitea.close();
  }
});
