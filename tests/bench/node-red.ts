// Node-RED, from what scripts/setup.sh installs in the per-user cache, on loopback and with nothing that calls home.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

import type { Server } from "../support/servers.ts";

export const NODE_RED_VERSION = "5.0.7";
const ROOT = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), `planwire/node-red-${NODE_RED_VERSION}`);
const SETTINGS = {
  uiHost: "127.0.0.1",
  uiPort: 0,
  flowFile: "flows.json",
  telemetry: { enabled: false, updateNotification: false },
  editorTheme: { palette: { catalogues: [] } },
};

/** Runs one flow, in which each node leads to the next. */
export async function serveNodeRed(chain: object[]): Promise<Server & { pid: number }> {
  const home = mkdtempSync(path.join(tmpdir(), "node-red-"));
  const nodes = chain.map((node, index) => ({ ...node, id: `n${index}`, z: "flow", x: 0, y: 0, wires: index + 1 < chain.length ? [[`n${index + 1}`]] : [] }));
  writeFileSync(path.join(home, "flows.json"), JSON.stringify([{ id: "flow", type: "tab" }, ...nodes]));
  writeFileSync(path.join(home, "settings.js"), `module.exports = ${JSON.stringify(SETTINGS)}`);
  const args = [path.join(ROOT, "node_modules/node-red/red.js"), "--no-telemetry", "--userDir", home];
  const child = spawn(path.join(ROOT, "bin/node"), args, { env: { NODE_ENV: "production", HOME: home }, stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  const closed = once(child, "close").then(() => rmSync(home, { recursive: true }));
  let [url, hasStarted, said] = ["", false, ""];
  for await (const line of createInterface(child.stdout)) {
    url ||= /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0] ?? "";
    hasStarted ||= line.endsWith("Started flows");
    said += `${line}\n`;
    if (!url || !hasStarted) continue;
    setImmediate(() => child.stdout.resume());
    return { url, pid: child.pid!, close: async () => void (child.kill(), await closed) };
  }
  throw new Error(`Node-RED ended before it had started:\n${said}`);
}
