// The growth benchmark's works on schemas whose definitions all reach one another.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";

import type { Mock } from "../support/servers.ts";
import { type Job, type Work, many } from "./growth-workloads.ts";
import type { Ended } from "./process.ts";

const STRIPE = new URL("../../../shared/data/apps/stripe/openapi.json", import.meta.url);
const STEPS = 50;

interface Operation {
  operationId: string;
  parameters?: { name: string; required?: boolean; schema: { type?: string } }[];
  requestBody?: { required?: boolean };
}

const record = (index: number) => ({ $ref: `planwire:definitions/Record${index}` });

function records(count: number) {
  const fields = Object.fromEntries(many(10, (index) => [`field${index}`, { type: "string" }]));
  const link = (to: number) => ({ anyOf: [{ type: "string" }, record(to % count)] });
  return Object.fromEntries(many(count, (at) => [`Record${at}`, { type: "object", properties: { ...fields, next: link(at + 1), owner: link(at * 7) } }]));
}

function checking(files: Job["files"], ...args: string[]): Job {
  const outcome = ({ status, stdout, notes }: Ended) => {
    assert.equal(status, 0, stdout + notes);
    return "no errors";
  };
  return { args: ["check", "flow.json", ...args], files, outcome };
}

/** Its schemas so many times over, and steps that are spread over its operations and over those copies. */
function stripe(copies: number) {
  const text = readFileSync(STRIPE, "utf8");
  const versions = many(copies, (copy) => JSON.parse(copy ? text.replaceAll("#/components/schemas/", `$&v${copy}_`) : text));
  const [whole] = versions;
  for (const [copy, { components }] of [...versions.entries()].slice(1)) {
    for (const [name, schema] of Object.entries(components.schemas)) whole.components.schemas[`v${copy}_${name}`] = schema;
  }
  const needed = ({ parameters = [] }: Operation) => parameters.filter(({ required }) => required);
  const callable = Object.entries<Record<string, Operation>>(whole.paths)
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ path, method, operation })))
    .filter(({ operation }) => !operation.requestBody?.required && needed(operation).every(({ name, schema }) => schema.type === "string" && name !== "type"));
  const steps = many(STEPS, (index) => {
    const { path, method, operation } = callable[Math.floor((index * callable.length) / STEPS)];
    whole.paths[path][method] = versions[index % copies].paths[path][method];
    return { name: operation.operationId, args: Object.fromEntries(needed(operation).map(({ name }) => [name, "id"])) };
  });
  return { description: whole, steps };
}

function stripeWorks(): Work[] {
  if (!existsSync(STRIPE)) {
    console.log("SKIPPED growth, Stripe's description: ../shared/data/apps is absent");
    return [];
  }
  const job = (hasCalls: boolean) => (copies: number) => {
    const { description, steps } = stripe(copies);
    const flow = { planwire: 1, steps: hasCalls ? steps : [{ name: "set", args: { n: 1 } }] };
    return checking({ "flow.json": flow, "stripe.json": description }, "--tools", "stripe.json");
  };
  return [{ name: `Check ${STEPS} steps over Stripe's description: copies of its schemas`, usual: 1, job: job(true), lighter: { name: "Loading it", job: job(false) } }];
}

export function schemaWorks(mock: Mock, size: number): Work[] {
  mock.on("POST /record", () => ({ field0: "saved", next: { owner: { field1: "deep" } } }));
  const workflow = (definitions: number, calls: number) => ({
    planwire: 1,
    definitions: records(definitions),
    tools: many(calls, (at) => ({ name: `save${at}`, input_schema: record(at), output_schema: record(at), http: { method: "POST", url: `${mock.url}record` } })),
    steps: many(calls, (at) => ({ name: `save${at}`, args: { field0: "new" }, timeout_ms: 2000 })),
  });
  const check = (steps: number) => (definitions: number) => checking({ "flow.json": workflow(definitions, steps) });

  const burst = (definitions: number) => (calls: number): Job => {
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
    const messages = [
      { id: "hello", method: "initialize", params: hello },
      { method: "notifications/initialized" },
      ...many(calls, (id) => ({ id, method: "tools/call", params: { name: "flow", arguments: {} } })),
    ];
    const outcome = ({ status, stdout, notes }: Ended) => {
      assert.equal(status, 0, notes);
      const saved = stdout.split("\n").filter((line) => JSON.parse(line).result?.structuredContent?.save0?.field0 === "saved");
      return saved.length === calls ? "no time-out" : `${calls - saved.length} FAILED`;
    };
    const lines = messages.map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
    return { args: ["mcp", "flow.json"], files: { "flow.json": workflow(definitions, 1) }, dialogue: { lines, replies: calls + 1 }, outcome };
  };
  return [
    ...stripeWorks(),
    { name: `Check ${STEPS} steps whose arguments reach all: definitions`, usual: Math.max(STEPS, Math.ceil(size / 2)), job: check(STEPS), lighter: { name: "1 step", job: check(1) } },
    { name: "A burst to `planwire mcp`, with 200 definitions: calls", usual: Math.ceil(size / 5), job: burst(200), lighter: { name: "1 definition", job: burst(1) } },
  ];
}
