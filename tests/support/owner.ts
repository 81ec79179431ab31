// `planwire serve --data`, and its page as the owner opens it.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

import { expect, type Page } from "@playwright/test";

import { test as base } from "./index.ts";
import { BINARY, DIST } from "./paths.ts";
import type { Server } from "./servers.ts";

export interface OwnServer extends Server {
  token: string;
  /** Its `--data`, if it has one. */
  data: string;
  /** The token and the key, for other commands on the same data. */
  env: Record<string, string>;
  /** Of the latest process. */
  pid: number;
  /** Ends the process, and keeps the data. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again on the same data, and by default on the same port. */
  start(port?: string): Promise<void>;
  /** The JSON of a route under /api, such as `runs`. A failure throws. */
  api<T = unknown>(route: string, method?: string, body?: unknown): Promise<T>;
}

export function ownersEnv(): Record<string, string> {
  return { PLANWIRE_TOKEN: randomBytes(24).toString("hex"), PLANWIRE_KEY: randomBytes(32).toString("base64"), NO_PROXY: "127.0.0.1" };
}

export function serveWithData(...options: string[]): Promise<OwnServer> {
  const data = mkdtempSync(path.join(tmpdir(), "planwire-data-"));
  return serveAsOwner(["--data", data, ...options], ownersEnv(), data);
}

/** `options` say where it keeps things. `data` is removed when it is closed. */
export async function serveAsOwner(options: string[], env: Record<string, string>, data = ""): Promise<OwnServer> {
  const token = env.PLANWIRE_TOKEN;
  const server: OwnServer = {
    url: "",
    token,
    data,
    env,
    stop: async () => {},
    pid: 0,
    async start(port = server.url ? new URL(server.url).port : "0") {
      const args = ["serve", "--port", port, "--dist", DIST, ...options];
      const child = spawn(BINARY, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
      let said = "";
      child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
      const closed = once(child, "close");
      server.pid = child.pid!;
      server.stop = async (signal) => void (child.kill(signal), await closed);
      for await (const line of createInterface(child.stdout)) {
        const url = /http:\S+/.exec(line)?.[0];
        if (url) return void (server.url = url);
      }
      await closed;
      throw new Error(`planwire serve ended without printing its address: ${said}`);
    },
    async close() {
      await server.stop();
      if (data) rmSync(data, { recursive: true, force: true });
    },
    async api<T>(route: string, method = "GET", body?: unknown) {
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const response = await fetch(`${server.url}api/${route}`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} /api/${route} gave ${response.status}: ${text}`);
      return JSON.parse(text || "null") as T;
    },
  };
  await server.start();
  return server;
}

/** Opens the link that the server prints, and waits until the page has kept its token. */
export async function openAsOwner(page: Page, server: OwnServer): Promise<void> {
  await page.goto(`${server.url}#owner=${server.token}`);
  await expect.poll(() => page.evaluate(() => localStorage.getItem("planwire.owner-token")), { timeout: 30_000 }).not.toBeNull();
}

/** Each test has a server of its own, which is also the base URL. */
export const test = base.extend<{ server: OwnServer }>({
  server: async ({}, use) => {
    const server = await serveWithData();
    await use(server);
    await server.close();
  },
  baseURL: async ({ server }, use) => use(server.url),
});
