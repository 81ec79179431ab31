// Webhook, transform, POST to a local mock, reply: in Planwire, which syncs each step to disk, and in Node-RED, which keeps nothing.

import assert from "node:assert/strict";

import { serveWithData } from "../support/owner.ts";
import type { Server } from "../support/servers.ts";
import { post, publish, serveJson } from "../support/traffic.ts";
import { NODE_RED_VERSION, serveNodeRed } from "./node-red.ts";
import { median, printTable } from "./report.ts";
import { usageOf } from "./usage.ts";

const CLIENTS = 32;

type Contender = Server & { pid: number };
type Figures = Record<"rate" | "medianMs" | "slowMs" | "cpuMs" | "megabytes", number>;

async function planwire(api: string): Promise<Contender> {
  const server = await serveWithData("--rate", "0");
  const code = '{"id": order["id"], "customer": order["name"].upper(), "total": sum(line["price"] * line["count"] for line in order["lines"])}';
  const fields = Object.fromEntries(["id", "customer", "total"].map((name) => [name, `source: invoice.output.${name}`]));
  await publish(server, "orders", {
    triggers: [{ type: "webhook", path: "orders", reply: "result" }],
    tools: [{ name: "send", http: { method: "POST", url: api } }],
    steps: [
      { id: "invoice", name: "python:value", code, args: { order: "source: input_model.output" } },
      { name: "send", args: fields },
      { name: "output_model", args: { receipt: "source: send.output.receipt" } },
    ],
  });
  return server;
}

function nodeRed(api: string): Promise<Contender> {
  const func = `const { id, name, lines } = msg.payload;
msg.payload = { id, customer: name.toUpperCase(), total: lines.reduce((sum, line) => sum + line.price * line.count, 0) };
return msg;`;
  return serveNodeRed([
    { type: "http in", method: "post", url: "/hooks/orders" },
    { type: "function", func, outputs: 1 },
    { type: "http request", method: "POST", url: api, ret: "obj", persist: true },
    { type: "http response" },
  ]);
}

/** Each client sends its next order when it has the reply. Gives the time that each took. */
async function load(server: Server, seconds: number): Promise<number[]> {
  const [times, end] = [[] as number[], performance.now() + 1000 * seconds];
  let orders = 0;
  const client = async () => {
    for (let began = performance.now(); began < end; began = performance.now()) {
      const id = orders++;
      const reply = await post(`${server.url}hooks/orders`, { id, name: "Ada", lines: [{ price: id, count: 2 }, { price: 5, count: 1 }] });
      assert.deepEqual(reply, { status: 200, body: { receipt: `${id} ADA ${2 * id + 5}` } });
      times.push(performance.now() - began);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return times.sort((one, other) => one - other);
}

async function measure(start: (api: string) => Promise<Contender>, seconds: number): Promise<Figures> {
  let writes = 0;
  const api = await serveJson((_, invoice) => (writes++, { receipt: Object.values(invoice as object).join(" ") }));
  const server = await start(api.url);
  try {
    // Node's compiler needs this to reach its pace.
    const warming = await load(server, seconds / 2);
    const [before, began] = [usageOf(server.pid), performance.now()];
    const times = await load(server, seconds);
    const [after, took] = [usageOf(server.pid), performance.now() - began];
    assert.equal(writes, warming.length + times.length);
    return {
      rate: (1000 * times.length) / took,
      medianMs: median(times),
      slowMs: times[Math.floor(0.99 * times.length)],
      cpuMs: (after.cpuMs - before.cpuMs) / times.length,
      megabytes: after.peakMegabytes,
    };
  } finally {
    await Promise.all([server.close(), api.close()]);
  }
}

export async function benchWebhooks(seconds: number, runs: number): Promise<void> {
  const [ours, theirs] = [[] as Figures[], [] as Figures[]];
  for (let run = 0; run < runs; run++) {
    ours.push(await measure(planwire, seconds));
    theirs.push(await measure(nodeRed, seconds));
  }
  const row = (title: string, key: keyof Figures, digits: number) => {
    const [one, other] = [ours, theirs].map((all) => median(all.map((figures) => figures[key])));
    return [title, one.toFixed(digits), other.toFixed(digits), `${(one / other).toFixed(2)}×`];
  };
  printTable(`Webhook, transform, POST and reply, for ${CLIENTS} clients`, ["", "Planwire", `Node-RED ${NODE_RED_VERSION}`, "Ratio"], [
    row("Replies a second", "rate", 0),
    row("Peak memory, MB", "megabytes", 0),
    row("Median reply, ms", "medianMs", 1),
    row("99th percentile, ms", "slowMs", 1),
    row("CPU for a reply, ms", "cpuMs", 2),
  ]);
}
