// A server with a long history and many waiting runs, beside one with few: its memory, and its Runs screen.

import assert from "node:assert/strict";

import type { Browser } from "@playwright/test";

import { runRows, runsLink } from "../support/monitor.ts";
import { openAsOwner, serveWithData, type OwnServer } from "../support/owner.ts";
import { counts, inParallel, post, publish, settled, type RunRow } from "../support/traffic.ts";
import { median, printTable } from "./report.ts";
import { Tab } from "./tab.ts";
import { usageOf } from "./usage.ts";

const FEW = 1000;
const CLIENTS = 32;
/** Fewer than a queue holds. */
const AT_A_TIME = 5000;
const REQUESTS = 101;
const TEXT = "source: input_model.output.text";

const WORKFLOWS = {
  ends: [{ name: "to_number", args: { text: TEXT } }],
  asks: [{ name: "ask", args: { question: TEXT } }],
  sleeps: [{ name: "wait", args: { ms: 30 * 86_400_000 } }],
};

/** Of eleven runs one waits, by turns for an answer and for a month. The first 100 that end fail, so a filter has to go far back for them. */
async function fill(server: OwnServer, ended: number): Promise<void> {
  for (const [path, steps] of Object.entries(WORKFLOWS)) await publish(server, path, { triggers: [{ type: "webhook", path }], steps });
  const waiting = Math.floor(ended / 10);
  for (let sent = 0; sent < ended + waiting; sent += AT_A_TIME) {
    await inParallel(CLIENTS, Math.min(AT_A_TIME, ended + waiting - sent), async (index) => {
      const number = sent + index;
      const path = number % 11 < 10 ? "ends" : number % 2 ? "asks" : "sleeps";
      assert.equal((await post(`${server.url}hooks/${path}`, { text: number < 110 ? "none" : `${number}` })).status, 202);
    });
    await settled(server);
  }
  assert.deepEqual(await counts(server), { queued: 0, running: 0, waiting, succeeded: ended - 100, failed: 100 });
}

/** What the screen asks for, by its name in the table. */
async function routesOf(server: OwnServer): Promise<Record<string, string>> {
  const [old] = (await server.api<{ runs: RunRow[] }>("runs?status=failed&limit=1")).runs;
  return {
    "The newest runs": "runs",
    "Those that wait": "runs?status=waiting",
    "One workflow's": "runs?workflow=asks",
    "Its failed ones, which are the oldest": "runs?workflow=ends&status=failed",
    "A page near the end": `runs?before=${old.id}`,
    "The inbox": "inbox",
    "One run": `runs/${old.id}`,
  };
}

async function timeRequest(server: OwnServer, route: string): Promise<number> {
  const began = performance.now();
  await server.api(route);
  return performance.now() - began;
}

/** From the click to the frame that shows the rows. */
async function timeScreen(browser: Browser, server: OwnServer): Promise<number> {
  const tab = await Tab.open(browser);
  try {
    await openAsOwner(tab.page, server);
    await runsLink(tab.page).hover();
    const opening = async () => {
      await runsLink(tab.page).click();
      await runRows(tab.page).first().waitFor();
    };
    return (await tab.perFrame(1, opening)).wall;
  } finally {
    await tab.page.close();
  }
}

export async function benchHistory(browser: Browser, many: number, runs: number): Promise<void> {
  const servers: OwnServer[] = [];
  try {
    for (const ended of [FEW, many]) {
      servers.push(await serveWithData("--rate", "0", "--keep-runs", `${ended}`));
      await fill(servers.at(-1)!, ended);
    }
    // By turns, so that both meet the same noise.
    const compare = async (title: string, times: number, time: (server: OwnServer, index: number) => Promise<number>) => {
      const taken = servers.map((): number[] => []);
      for (let round = 0; round < times; round++) for (const [index, server] of servers.entries()) taken[index].push(await time(server, index));
      const [few, much] = taken.map(median);
      return [title, `${few.toFixed(1)} ms`, `${much.toFixed(1)} ms`, `${(much / few).toFixed(2)}×`];
    };
    const routes = await Promise.all(servers.map(routesOf));
    const rows = [await compare("Opening the Runs screen", runs, (server) => timeScreen(browser, server))];
    for (const title of Object.keys(routes[0])) rows.push(await compare(title, REQUESTS, (server, index) => timeRequest(server, routes[index][title])));
    for (const [title, key] of [["Memory at the end", "megabytes"], ["Peak memory", "peakMegabytes"]] as const) {
      const [few, much] = servers.map(({ pid }) => usageOf(pid)[key]);
      rows.push([title, `${few.toFixed(1)} MB`, `${much.toFixed(1)} MB`, `${(much - few).toFixed(1)} MB more`]);
    }
    const heading = (ended: number) => `${ended.toLocaleString("en")} ended, ${Math.floor(ended / 10).toLocaleString("en")} waiting`;
    printTable("A long history", ["", heading(FEW), heading(many), "Difference"], rows);
  } finally {
    await Promise.all(servers.map((server) => server.close()));
  }
}
