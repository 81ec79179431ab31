// Runs on Temporal: how they grow with the workers, how many a second one machine starts, and a very long loop.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { startCluster, type Cluster } from "../support/cluster.ts";
import type { OwnServer } from "../support/owner.ts";
import { counts, inParallel, post, publish, serveJson } from "../support/traffic.ts";
import { median, printTable } from "./report.ts";

const CAP = 4;
const SLOW_CALL_MS = 1000;
const SENDERS = 16;

/** A workflow of one write, to an API that answers after `ms`. */
async function withCluster<T>(ms: number, step: object, work: (cluster: Cluster, server: OwnServer, calls: number[]) => Promise<T>): Promise<T> {
  const calls: number[] = [];
  const api = await serveJson(async (_, body) => (calls.push((body as { n: number }).n), await sleep(ms), {}));
  const cluster = await startCluster();
  try {
    const server = await cluster.serve();
    const tools = [{ name: "send", http: { method: "POST", url: api.url } }];
    await publish(server, "bench", { triggers: [{ type: "webhook", path: "go" }], tools, steps: [{ name: "send", ...step }] });
    return await work(cluster, server, calls);
  } finally {
    await Promise.all([cluster.close(), api.close()]);
  }
}

/** From the first event to the end of the last run. */
async function secondsFor(server: OwnServer, events: number, body: (n: number) => object): Promise<number> {
  const [began, before] = [performance.now(), (await counts(server)).succeeded];
  await inParallel(SENDERS, events, async (n) => assert.equal((await post(`${server.url}hooks/go`, body(n))).status, 202));
  for (let now = await counts(server); now.succeeded < before + events; now = await counts(server)) {
    assert.equal(now.failed + now.waiting, 0, "A run has failed or waits.");
    await sleep(100);
  }
  return (performance.now() - began) / 1000;
}

function rateOf(workers: number, cap: number, ms: number, events: number): Promise<number> {
  return withCluster(ms, { args: { n: "source: input_model.output.n" } }, async (cluster, server) => {
    await Promise.all(Array.from({ length: workers }, () => cluster.work("--concurrency", String(cap))));
    await secondsFor(server, SENDERS, (n) => ({ n }));
    return events / (await secondsFor(server, events, (n) => ({ n })));
  });
}

export async function benchWorkers(runs: number): Promise<void> {
  const rates = new Map<number, number[]>([1, 2, 4].map((workers) => [workers, []]));
  const quick = [];
  for (let run = 0; run < runs; run++) {
    for (const [workers, measured] of rates) measured.push(await rateOf(workers, CAP, SLOW_CALL_MS, 160));
    quick.push(await rateOf(2, 64, 0, 500));
  }
  const rows = [...rates].map(([workers, measured]) => [String(workers), median(measured).toFixed(1), `${(median(measured) / median(rates.get(1)!)).toFixed(2)}×`]);
  printTable(`160 runs of one call that takes ${SLOW_CALL_MS} ms, each worker capped at ${CAP} calls`, ["Workers", "Runs a second", "Against one"], rows);
  console.log(`\n500 runs of one call that takes no time, on two workers: ${median(quick).toFixed(1)} a second`);
}

export async function benchLongLoop(items: number): Promise<void> {
  const step = { for_each: "source: input_model.output.all", args: { n: "source: item.output" }, concurrency: 32 };
  await withCluster(0, step, async (cluster, server, calls) => {
    await Promise.all([cluster.work(), cluster.work()]);
    const all = Array.from({ length: items }, (_, n) => n);
    const seconds = await secondsFor(server, 1, () => ({ all }));
    assert.deepEqual(calls.sort((one, other) => one - other), all, "A write is doubled or missing.");
    console.log(`\nOne run of ${items} writes, each sent once: ${seconds.toFixed(0)} s, ${(items / seconds).toFixed(0)} a second`);
  });
}
