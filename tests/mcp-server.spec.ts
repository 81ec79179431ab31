// `planwire mcp FILE...`, driven by the official SDK's client. It checks each result against the listed output schema.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

import { BINARY, ROOT, expect, test as base } from "./support/index.ts";

type Workflows = Record<string, object>;
type Connect = (files: string[], ...options: string[]) => Promise<Client>;

const test = base.extend<{ connect: Connect }>({
  connect: async ({ mock }, use, info) => {
    const clients: Client[] = [];
    const errors: Error[] = [];
    await use(async (files, ...options) => {
      const client = new Client({ name: "test", version: "1" });
      clients.push(client);
      client.onerror = (error) => errors.push(error);
      const where = options.includes("--base-url") ? [] : ["--base-url", mock.url];
      const args = ["mcp", ...files, ...where, "--url", mock.url, "--model", "mock", ...options];
      const settings = { command: BINARY, args, cwd: info.outputPath(), env: { KEY: "hunter2" } };
      await client.connect(new StdioClientTransport({ ...settings, stderr: "ignore" }));
      await client.listTools();
      return client;
    });
    await Promise.all(clients.map((client) => client.close()));
    expect(errors, "anything but the protocol on standard output").toEqual([]);
  },
});

function saved(workflows: Workflows): Promise<string[]> {
  const files = Object.entries(workflows).map(async ([name, fields]) => {
    const file = test.info().outputPath(`${name}.json`);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, JSON.stringify({ planwire: 1, ...fields }));
    return file;
  });
  return Promise.all(files);
}

async function result(client: Client, name: string, args: Record<string, unknown> = {}): Promise<unknown> {
  const reply = await client.callTool({ name, arguments: args });
  expect(reply.content).toEqual([{ type: "text", text: JSON.stringify(reply.structuredContent) }]);
  return reply.structuredContent;
}

async function refusal(client: Client, name: string, args: Record<string, unknown> = {}): Promise<string> {
  const reply = await client.callTool({ name, arguments: args });
  expect(reply.isError).toBe(true);
  return (reply.content as { text: string }[]).map((part) => part.text).join("");
}

const input = (field: string) => `source: input_model.output.${field}`;
const output = (args: object) => ({ name: "output_model", args });
const read = { name: "read", http: { method: "GET", url: "read" } };
const send = { name: "send", read_only: true, http: { method: "POST", url: "send" } };

test("the examples are typed tools, and one runs against the sample API", async ({ connect, app }) => {
  const names = ["bird-report", "city-guide", "sales-report", "support-desk", "ticket-triage", "handbook-answers"];
  const client = await connect(names.map((name) => path.join(ROOT, `public/examples/${name}.json`)), "--base-url", app.url);
  const { tools } = await client.listTools();
  expect(tools.map((tool) => tool.name)).toEqual(names);
  expect(tools[0]).toMatchObject({ inputSchema: { required: ["city"] }, annotations: { readOnlyHint: false } });
  expect(tools[1]?.annotations).toEqual({ readOnlyHint: true, openWorldHint: true });

  await result(client, "bird-report", { city: "Tartu" });
  expect(await (await fetch(`${app.url}samples/outbox.json`)).text()).toContain("Tartu");
  expect(await refusal(client, "bird-report", { city: 7 })).toMatch(/does not fit.*city/);
  expect(await refusal(client, "bird-report", { city: "Longyearbyen" })).toMatch(/failed at the step.*404/);
  await expect(client.callTool({ name: "other" })).rejects.toThrow(/no tool `other`.*bird-report/);
});

test("names are valid and unique, and schemas stand alone", async ({ connect }) => {
  const definitions = {
    "A tree": {
      type: "object",
      properties: {
        label: { $ref: "#/$defs/Label" },
        children: { type: "array", items: { $ref: "#" } },
        default: { $ref: "planwire:definitions/Size" },
        extra: true,
      },
      required: ["label"],
      $defs: { Label: { type: "string", minLength: 2 } },
    },
    Size: { type: "integer" },
    Unused: { type: "null" },
  };
  const tree = { $ref: "planwire:definitions/A%20tree" };
  const properties = { tree, day: { type: "string", format: "date" }, note: { type: "string", default: null } };
  const client = await connect(
    await saved({
      "my tree (v2)": {
        name: "Trees",
        task: "Echo a tree.",
        definitions,
        input_schema: tree,
        output_schema: { properties },
        steps: [output({ tree: "source: input_model.output", day: `On ${input("label")}`, note: null })],
      },
      "b/my tree (v2)": {
        input_schema: { type: "array", items: { $ref: "#/$defs/Word" }, $defs: { Word: { type: "string" } } },
        steps: [output({ words: "source: input_model.output" })],
      },
      天気: { steps: [{ name: "set", args: { a: 1 } }] },
    }),
  );
  const { tools } = await client.listTools();
  expect(tools.map((tool) => tool.name)).toEqual(["my_tree_v2", "my_tree_v2_2", "workflow"]);
  expect(tools[0]).toMatchObject({ title: "Trees", description: "Echo a tree.", inputSchema: { required: ["label"] } });
  expect(JSON.stringify(tools)).not.toMatch(/planwire:|Unused/);
  const fits = (index: number, value: unknown) =>
    new AjvJsonSchemaValidator().getValidator(tools[index]!.inputSchema as object)(value).valid;
  const good = { label: "oak", children: [{ label: "ash", default: 1 }] };
  const bad = [{ label: "a" }, { label: "ash", default: "1" }].map((child) => ({ ...good, children: [child] }));
  expect([good, ...bad].map((value) => fits(0, value))).toEqual([true, false, false]);
  expect([["a"], [1]].map((words) => fits(1, { input: words }))).toEqual([true, false]);

  expect(await result(client, "my_tree_v2", good)).toEqual({ tree: good, day: "On oak" });
  expect(await result(client, "my_tree_v2_2", { input: ["a"] })).toEqual({ words: ["a"] });
  expect(await result(client, "workflow")).toEqual({ set: { a: 1 } });
});

test("an inferred output schema holds when a reply drifts or a step is skipped", async ({ connect, mock }) => {
  mock.on("GET /read", (request) => ({ size: `large, ${request.headers["x-key"]}` }));
  const tool = {
    name: "read",
    http: { ...read.http, headers: { "X-Key": "{secret:KEY}" } },
    output_schema: { type: "object", properties: { size: { type: "number" } }, required: ["size"] },
  };
  const [sizes, catalog] = await saved({
    sizes: {
      input_schema: { type: "object", properties: { go: { type: "boolean" } }, required: ["go"] },
      steps: [
        { name: "read", when: input("go") },
        output({ size: "source: read.output.size", line: "Is source: read.output.size", go: input("go"), unit: "m" }),
      ],
    },
    catalog: { tools: [tool], steps: [] },
  });
  const client = await connect([sizes!], "--tools", catalog!, "--secret", `KEY@${mock.url}`);
  expect((await client.listTools()).tools[0]?.outputSchema).toEqual({
    type: "object",
    properties: {
      size: { description: "Expected type: number" },
      line: { type: "string" },
      go: { type: "boolean" },
      unit: { type: "string" },
    },
    required: ["unit"],
  });
  expect(JSON.stringify(await result(client, "sizes", { go: true }))).toMatch(/^(?!.*hunter2).*"size":"large/);
  expect(mock.requests[0]?.headers["x-key"]).toBe("hunter2");
  expect(await result(client, "sizes", { go: false })).toEqual({ go: false, unit: "m" });
});

test("what needs a person is refused before anything is sent, unless --yes settles it", async ({ connect, mock }) => {
  mock.on("GET /read", () => ({}));
  mock.on("POST /send", () => ({ sent: true }));
  const afterRead = (step: object, ...more: object[]) => ({
    tools: [read, send, ...more],
    steps: [{ name: "read" }, { ...step, after: ["read"] }],
  });
  const files = await saved({
    plain: afterRead({ name: "send", approve: true }),
    body: afterRead({ name: "each" }, { name: "each", workflow: { steps: [{ name: "send", approve: true }] } }),
    agent: afterRead(
      { name: "clerk", args: { message: "Go" } },
      { name: "clerk", agent: { instructions: "Post.", tools: ["post"] } },
      { name: "post", http: send.http },
    ),
    offer: afterRead({ name: "ask", args: { question: "Size?", default: "small" } }),
    ask: afterRead({ name: "ask", args: { question: "Size?" } }),
    file: afterRead({ name: "read_file" }),
  });
  const strict = await connect(files);
  expect(await refusal(strict, "plain")).toMatch(/`send` needs approval.*--yes/);
  expect(await refusal(strict, "body")).toContain("`each/send` needs approval");
  expect(await refusal(strict, "agent")).toContain("`clerk/post` needs approval");
  expect(await refusal(strict, "offer")).toContain("--yes to take its default");
  // The tool's own `read_only` counts for nothing.
  expect((await strict.listTools()).tools[0]?.annotations?.readOnlyHint).toBe(false);

  const allowed = await connect(files, "--yes");
  expect(await refusal(allowed, "ask")).toMatch(/needs a person's answer.*workflow's input/);
  expect(await refusal(allowed, "file")).toContain("needs a person to pick a file");
  expect(mock.requests).toEqual([]);
  expect(await result(allowed, "plain")).toMatchObject({ send: { sent: true } });
  expect(await result(allowed, "body")).toMatchObject({ each: { send: { sent: true } } });
  expect(await result(allowed, "offer")).toMatchObject({ ask: "small" });
  expect(mock.requests.filter((request) => request.method === "POST")).toHaveLength(2);
});

test("calls overlap, one is cancelled alone, and two save the same file", async ({ connect, mock }) => {
  const [release, aborted] = [new Map<string, () => void>(), [] as string[]];
  mock.on("GET /read", ({ query }, response) => {
    const id = query.id!;
    response.on("close", () => void (response.writableEnded || aborted.push(id)));
    return new Promise((resolve) => release.set(id, () => resolve({ id })));
  });
  const steps = [
    { name: "read", args: { id: input("id") } },
    { name: "save_file", args: { file_name: "last.txt", file_contents: "source: read.output.id" } },
  ];
  const client = await connect(await saved({ slow: { tools: [read], steps } }));
  const stop = new AbortController();
  const cancelled = client.callTool({ name: "slow", arguments: { id: "c" } }, undefined, { signal: stop.signal });
  const calls = { a: result(client, "slow", { id: "a" }), b: result(client, "slow", { id: "b" }) };
  await expect.poll(() => release.size).toBe(3);
  stop.abort();
  await expect(cancelled).rejects.toThrow();
  await expect.poll(() => aborted).toEqual(["c"]);
  for (const id of ["b", "a"] as const) {
    release.get(id)!();
    expect(await calls[id]).toMatchObject({ read: { id } });
    expect(await readFile(test.info().outputPath("output/last.txt"), "utf8")).toBe(id);
  }
  expect(await readdir(test.info().outputPath("output"))).toEqual(["last.txt"]);
});

test("overlapping calls of a stdio server's tool each get their own answer", async ({ connect }) => {
  const [inner, outer] = await saved({
    echo: { steps: [{ name: "wait", args: { ms: 50 } }, { ...output({ word: input("word") }), after: ["wait"] }] },
    outer: { tools: [{ name: "echo", mcp: { server: "inner" } }], steps: [{ name: "echo", args: { word: input("word") } }] },
  });
  const client = await connect([outer!], "--mcp", `inner='${BINARY}' mcp '${inner}'`);
  const words = ["one", "two", "three"];
  const replies = await Promise.all(words.map((word) => result(client, "outer", { word })));
  expect(replies).toEqual(words.map((word) => ({ echo: { word } })));
});

test("when its input closes it answers what it can, gives up on the rest, and ends", async () => {
  const files = await saved({ pause: { steps: [{ name: "wait", args: { ms: input("ms") } }] } });
  const server = spawn(BINARY, ["mcp", ...files], { stdio: ["pipe", "pipe", "ignore"] });
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const messages = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "pause", arguments: { ms: 50_000 } } },
    { id: 3, method: "tools/call", params: { name: "pause", arguments: { ms: 1 } } },
  ];
  server.stdin.end(messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""));
  const [printed, [status]] = await Promise.all([text(server.stdout), once(server, "exit")]);
  expect(printed.trim().split("\n").map((line) => JSON.parse(line).id)).toEqual([1, 3]);
  expect(status).toBe(0);
});

test("the client is told of an argument that the input schema does not know", async ({ connect }) => {
  const input_schema = { type: "object", properties: { city: { type: "string", default: "Paris" } } };
  const client = await connect(await saved({ trip: { input_schema, steps: [output({ city: input("city") })] } }));
  const reply = await client.callTool({ name: "trip", arguments: { City: "Bonn" } });
  expect(reply.structuredContent).toEqual({ city: "Paris" });
  expect(reply.content).toContainEqual({ type: "text", text: expect.stringMatching(/^Warning: .*`City`.*Did you mean `city`/) });
});
