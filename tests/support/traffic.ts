// Many requests to a server with `--data`, and an API for its runs. They use little CPU, which they share with that server.

import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import type { OwnServer } from "./owner.ts";
import type { Server } from "./servers.ts";

const agent = new http.Agent({ keepAlive: true, timeout: 4000 });

export interface RunRow {
  id: string;
  status: string;
}

function textOf(message: http.IncomingMessage): Promise<string> {
  let text = "";
  return new Promise((resolve, reject) => message.setEncoding("utf8").on("data", (part) => (text += part)).on("end", () => resolve(text)).on("error", reject));
}

/** It fails only if no whole answer comes. */
export async function post(url: string, body: unknown, headers: object = {}): Promise<{ status: number; body: unknown }> {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const options = { agent, method: "POST", headers: { "content-type": "application/json", ...headers } };
    http.request(url, options, resolve).on("error", reject).end(JSON.stringify(body));
  });
  return { status: response.statusCode!, body: JSON.parse(await textOf(response)) };
}

/** A request counts once its whole body has come. */
export async function serveJson(answer: (path: string, body: unknown) => unknown): Promise<Server> {
  const server = http.createServer(async (request, response) => {
    const text = await textOf(request).catch(() => undefined);
    if (text !== undefined) response.setHeader("content-type", "application/json").end(JSON.stringify(await answer(request.url!, JSON.parse(text))));
  });
  // A connection that it closed just as a write was sent would leave that write in doubt.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: async () => server.close().closeAllConnections() };
}

/** Does `work` for each number below `count`. */
export async function inParallel(workers: number, count: number, work: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: workers }, worker));
}

export async function publish(server: OwnServer, name: string, document: object): Promise<void> {
  await server.api("workflows", "POST", { id: name, name, document: { planwire: 2, ...document } });
}

/** Newest first. */
export async function allRuns(server: OwnServer, before?: string): Promise<RunRow[]> {
  const { runs } = await server.api<{ runs: RunRow[] }>(`runs?limit=500${before ? `&before=${before}` : ""}`);
  return runs.length > 0 ? [...runs, ...(await allRuns(server, runs.at(-1)!.id))] : [];
}

/** How many runs have each status, from one state of the store. */
export async function counts(server: OwnServer) {
  const [queued, running, waiting, succeeded, failed] = (await server.api<{ counts: number[] }>("runs?limit=1")).counts;
  return { queued, running, waiting, succeeded, failed };
}

/** Waits until no run is queued or running. */
export async function settled(server: OwnServer): Promise<void> {
  for (let now = await counts(server); now.queued + now.running > 0; now = await counts(server)) await sleep(50);
}
