// A real Temporal server and a real Postgres on free loopback ports, with Planwire's servers and workers.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

import { expect } from "@playwright/test";

import { ownersEnv, serveAsOwner, type OwnServer } from "./owner.ts";
import { BINARY, ROOT } from "./paths.ts";
import { freePort } from "./real-apis.ts";

/** `./dev test` sets this where it cannot install them. */
export const LACKS_TEMPORAL = Boolean(process.env.PLANWIRE_NO_TEMPORAL);
export const WHY_SKIPPED = "Temporal and Postgres are not installed. `./dev test` installs them with micromamba.";

export interface Killable {
  kill(): Promise<void>;
}

export interface Worker extends Killable {
  pid: number;
}

export interface Cluster {
  serve(...options: string[]): Promise<OwnServer>;
  /** It ends once the worker has reached Temporal. */
  work(...options: string[]): Promise<Worker>;
  killTemporal(): Promise<void>;
  /** With the data that it had. */
  startTemporal(): Promise<void>;
  /** Ends all that it has started. */
  close(): Promise<void>;
}

async function startService(args: string[]): Promise<Killable> {
  const child = spawn(path.join(ROOT, "scripts/service.sh"), args, { stdio: ["pipe", "ignore", "ignore"] });
  const closed = once(child, "close");
  await once(child, "spawn");
  return { kill: async () => void (child.stdin.end(), await closed) };
}

export async function startCluster(): Promise<Cluster> {
  const [folder, env, started] = [mkdtempSync(path.join(tmpdir(), "planwire-cluster-")), ownersEnv(), [] as Killable[]];
  const [temporalPort, postgresPort] = [String(await freePort()), String(await freePort())];
  const shared = ["--temporal", `127.0.0.1:${temporalPort}`, "--database", `postgres://planwire@127.0.0.1:${postgresPort}/postgres`];
  const postgres = await startService(["postgres", postgresPort]);
  let temporal: Killable;
  const cluster: Cluster = {
    async serve(...options) {
      const server = await serveAsOwner([...shared, ...options], env);
      started.push({ kill: () => server.stop("SIGKILL") });
      return server;
    },
    async work(...options) {
      const child = spawn(BINARY, ["worker", ...shared, ...options], { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
      let said = "";
      child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
      const closed = once(child, "close");
      const worker = { pid: child.pid!, kill: async () => void (child.kill("SIGKILL"), await closed) };
      started.push(worker);
      for await (const line of createInterface(child.stdout)) if (line.startsWith("Working")) return worker;
      await closed;
      throw new Error(`planwire worker has ended: ${said}`);
    },
    killTemporal: () => temporal.kill(),
    startTemporal: async () => void (temporal = await startService(["temporal", temporalPort, path.join(folder, "temporal.db")])),
    async close() {
      await Promise.all(started.map((process) => process.kill()));
      await Promise.all([temporal.kill(), postgres.kill()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await cluster.startTemporal();
  await expect(() => promisify(execFile)(BINARY, ["runs", ...shared])).toPass({ timeout: 60_000 });
  return cluster;
}
