// The growth benchmark's works on large values, stored state and secrets.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";

import type { Mock } from "../support/servers.ts";
import type { Ended, Launch } from "./process.ts";

export interface Job extends Launch {
  /** What to say of how it ended. A wrong result fails the benchmark instead. */
  outcome: (ended: Ended) => string;
}

export interface Work {
  /** Ends with what its size counts. */
  name: string;
  usual: number;
  job: (size: number) => Job;
  /** The same without the part that should cost next to nothing. */
  lighter?: { name: string; job: (size: number) => Job };
}

export const many = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const ending = (result: unknown) => ({ name: "output_model", args: { result } });
const [ITEM, NUMBERS] = ["source: item.output", "source: numbers.output.all"];
const numbers = (count: number) => ({ id: "numbers", name: "set", args: { all: many(count, (index) => index) } });

function running(steps: unknown[], tools: unknown[], result: unknown): Job {
  const outcome = ({ status, stdout, notes }: Ended) => {
    assert.equal(status, 0, notes);
    assert.deepEqual(JSON.parse(stdout), { result });
    return "right";
  };
  return { args: ["run", "flow.json"], files: { "flow.json": { planwire: 1, tools, steps } }, outcome };
}

function state(name: "get_state" | "set_state", count: number): Job {
  const args = { key: `order {${ITEM}}`, ...(name === "set_state" && { value: ITEM }) };
  const job = running([numbers(count), { id: "each", name, for_each: NUMBERS, args }, ending(`source: each.output[${count - 1}]`)], [], name === "set_state" ? count - 1 : "sent");
  return { ...job, files: { ...job.files, "flow.store.json": Object.fromEntries(many(count, (index) => [`order ${index}`, "sent"])) } };
}

function refusedOrNot({ status, notes }: Ended): string {
  if (status === 1 && notes.includes("1 GB")) return "refused";
  return status === 0 ? "succeeded" : `FAILED with status ${status}`;
}

export function valueWorks(mock: Mock, size: number): Work[] {
  mock.on("GET /orders", ({ query }) => many(Number(query.count), (id) => ({ id, buyer: `Buyer ${id}`, status: "paid", total: id % 500 })));
  mock.on("GET /page", () => ({ text: "word ".repeat(200_000) }));
  mock.on("GET /ping", () => ({ ok: true }));
  const tool = (name: string, headers?: object) => ({ name, http: { method: "GET", url: mock.url + name, headers } });
  const orders = (count: number) => ({ id: "s0", name: "orders", args: { count } });

  const chain = (length: number) => (count: number) => {
    const link = (at: number) => ({ id: `s${at + 1}`, name: "filter", args: { list: `source: s${at}.output`, field: "status", value: "paid" } });
    return running([orders(count), ...many(length, link), ending(`source: s${length}.output[${count - 1}].id`)], [tool("orders")], count - 1);
  };
  const loop = (handed: string) => (count: number) => {
    const body = { name: "pick", input_schema: { type: "object" }, workflow: { steps: [ending("source: input_model.output.order.id")] } };
    const each = { id: "each", name: "pick", for_each: "source: s0.output", args: { order: ITEM, others: handed } };
    return running([orders(count), each, ending(`source: each.output[${count - 1}].result`)], [tool("orders"), body], count - 1);
  };
  const secret = (length: number) => (calls: number) => {
    const steps = [numbers(calls), { id: "each", name: "ping", for_each: NUMBERS, args: { n: ITEM } }, ending(`source: each.output[${calls - 1}].ok`)];
    const job = running(steps, [tool("ping", { Authorization: "Bearer {secret:TOKEN}" })], true);
    const TOKEN = createHash("shake256", { outputLength: length }).update("token").digest("base64url").slice(0, length);
    return { ...job, args: [...job.args, "--secret", `TOKEN@${new URL(mock.url).origin}`], env: { TOKEN } };
  };
  const overLimit = (source: { name: string }, each: object) => (items: number) => {
    const steps = [source, numbers(items), { id: "each", for_each: NUMBERS, ...each }, ending(true)];
    return { ...running(steps, [tool(source.name)], true), capMegabytes: 2048, outcome: refusedOrNot };
  };
  const page = { id: "s0", name: "page" };
  return [
    { name: "A list down a chain of 50 steps: rows", usual: 10 * size, job: chain(50), lighter: { name: "5 steps", job: chain(5) } },
    { name: "A list into a loop's body: rows, and as many items", usual: size, job: loop("source: s0.output"), lighter: { name: "Without the list", job: loop("none") } },
    { name: "`get_state` in a loop: keys", usual: size, job: (count) => state("get_state", count) },
    { name: "`set_state` in a loop: keys", usual: size, job: (count) => state("set_state", count) },
    { name: "A secret of 2,000 characters: calls", usual: Math.ceil(size / 2), job: secret(2000), lighter: { name: "20 characters", job: secret(20) } },
    { name: "Texts of 1 MB under a 2 GB cap: items", usual: 2 * size, job: overLimit(page, { name: "set", args: { text: `{${ITEM}} {source: s0.output.text}` } }) },
    { name: "Lists of 10,000 rows under a 2 GB cap: items", usual: 2 * size, job: overLimit(orders(10_000), { name: "set", args: { n: ITEM, all: "source: s0.output" } }) },
  ];
}
