// Webhooks sent to a server, or to a cluster, whose processes are killed again and again, with an account of every event and every write.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { startCluster } from "./cluster.ts";
import { serveWithData, type OwnServer } from "./owner.ts";
import { allRuns, inParallel, post, publish, serveJson, settled } from "./traffic.ts";

const SENDERS = 8;
const WRITES = ["reserve", "charge"];
const WORKERS = 3;

/** What a campaign is run against. */
export interface Target {
  /** Events go to each in turn. */
  servers: OwnServer[];
  /** Kills a process and starts it again. `draw` is a number at random, and `share` how far the campaign has come. */
  strike(draw: number, share: number): Promise<void>;
  /** Whether senders wait for that. */
  takesServerDown: boolean;
  close(): Promise<void>;
}

export async function singleServer(): Promise<Target> {
  const server = await serveWithData();
  // On a new port, as another program may have taken the old one meanwhile.
  return { servers: [server], strike: () => server.stop("SIGKILL").then(() => server.start("0")), takesServerDown: true, close: server.close };
}

/** Two servers, Postgres and three workers. Each strike is at a worker, and the one halfway through also at Temporal and a server. */
export async function wholeCluster(): Promise<Target> {
  const cluster = await startCluster();
  const workers = await Promise.all(Array.from({ length: WORKERS }, () => cluster.work()));
  const servers = await Promise.all([cluster.serve(), cluster.serve()]);
  let hasRestarted = false;
  const strike = async (draw: number, share: number) => {
    await workers[draw % WORKERS].kill();
    if (share >= 0.5 && !hasRestarted) {
      hasRestarted = true;
      await Promise.all([cluster.killTemporal(), servers[0].stop("SIGKILL")]);
      await Promise.all([cluster.startTemporal(), servers[0].start("0")]);
    }
    workers[draw % WORKERS] = await cluster.work();
  };
  return { servers, strike, takesServerDown: false, close: cluster.close };
}

export interface Campaign {
  events: number;
  kills: number;
  /** It fixes after which events the kills come, and all delays. What is under way just then is up to the machine. */
  seed: number;
}

export interface Tally {
  /** Deliveries that got no answer or 503, and were sent again. */
  resent: number;
  /** The writes that waited in the inbox, by whether the API had got them. */
  unknown: { arrived: number; lost: number };
}

interface Entry {
  id: string;
  run: string;
  errand: { decide: { question: { kind: string; step: string; args: { event: number } } } };
}

/** Throws if an event has no run or two, if a write is doubled or missing, or if one that is in doubt does not wait. */
export async function crashCampaign({ events, kills, seed }: Campaign, start: () => Promise<Target>): Promise<Tally> {
  const below = (limit: number, name: string) => createHash("sha256").update(`${seed} ${name}`).digest().readUInt32BE() % limit;
  const received = new Map<string, number>();
  const api = await serveJson(async (path, body) => {
    const write = `${path.slice(1)} ${(body as { event: number }).event}`;
    received.set(write, (received.get(write) ?? 0) + 1);
    await sleep(below(20, write));
    return {};
  });
  const target = await start();
  const server = target.servers.at(-1)!;
  try {
    await publish(server, "orders", {
      triggers: [{ type: "webhook", path: "orders" }],
      tools: WRITES.map((name) => ({ name, http: { method: "POST", url: api.url + name } })),
      steps: WRITES.map((name, index) => ({ name, args: { event: "source: input_model.output.event" }, after: WRITES.slice(0, index) })),
    });

    const fatal = new Set<number>();
    for (let draw = 0; fatal.size < Math.min(kills, events); draw++) fatal.add(below(events, `kill ${draw}`));
    let [up, resent] = [Promise.resolve(), 0];
    const deliver = async (event: number): Promise<string> => {
      for (let attempt = 0; ; attempt++, resent++) {
        await up;
        const sent = post(`${target.servers[(event + attempt) % target.servers.length].url}hooks/orders`, { event }, { "idempotency-key": `event-${event}` });
        const reply = await sent.catch((error: Error) => void assert(attempt < 10 * (kills + 1), error));
        if (reply?.status === 503) await sleep(200);
        if (!reply || reply.status === 503) continue;
        assert.equal(reply.status, 202, JSON.stringify(reply.body));
        return (reply.body as { run: string }).run;
      }
    };
    let killing = Promise.resolve();
    let struck = 0;
    const killSoon = async (event: number) => {
      await sleep(below(30, `delay ${event}`));
      const striking = target.strike(below(1000, `victim ${event}`), ++struck / fatal.size);
      if (target.takesServerDown) up = striking;
      await striking;
    };
    const runs: string[] = [];
    await inParallel(SENDERS, events, async (event) => {
      // So that each kill falls among deliveries, and none is left for after the last.
      if (fatal.has(event)) {
        const earlier = killing;
        killing = earlier.then(() => killSoon(event));
        await earlier;
      }
      runs[event] = await deliver(event);
    });
    await killing;
    await settled(server);

    const timesOf = (event: number) => WRITES.map((write) => received.get(`${write} ${event}`) ?? 0);
    const [rows, inbox] = [await allRuns(server), await wholeInbox(server)];
    assert.equal(new Set(runs).size, events, "Events share a run.");
    assert.deepEqual(rows.map(({ id }) => id).sort(), [...runs].sort(), "The runs are not those that were acknowledged.");
    assert.deepEqual([...received].filter(([, times]) => times > 1), [], "A write was doubled.");
    const unfinished = rows.filter(({ status }) => status !== "succeeded").map(({ id, status }) => `${id} ${status}`);
    assert.deepEqual(unfinished.sort(), inbox.map(({ run }) => `${run} waiting`).sort(), "A run has neither succeeded nor waits in the inbox.");

    // As a person would, who looks the write up in the API.
    const unknown = { arrived: 0, lost: 0 };
    for (const { id, errand } of inbox) {
      const { kind, step, args } = errand.decide.question;
      assert.equal(kind, "outcome_unknown");
      const hasArrived = received.has(`${step} ${args.event}`);
      unknown[hasArrived ? "arrived" : "lost"]++;
      await server.api(`inbox/${id}`, "POST", { decision: hasArrived ? "TakeAsDone" : "Approve" });
    }
    await inParallel(SENDERS, events, async (event) => assert.equal(await deliver(event), runs[event], "A repeated event got another run."));
    await settled(server);
    assert.deepEqual((await allRuns(server)).filter(({ status }) => status !== "succeeded"), []);
    for (const event of runs.keys()) assert.deepEqual(timesOf(event), [1, 1], `The writes of event ${event}`);
    return { resent, unknown };
  } finally {
    await Promise.all([target.close(), api.close()]);
  }
}

async function wholeInbox(server: OwnServer, after?: string): Promise<Entry[]> {
  const page = await server.api<Entry[]>(after ? `inbox?after=${after}` : "inbox");
  return page.length > 0 ? [...page, ...(await wholeInbox(server, page.at(-1)!.id))] : [];
}
