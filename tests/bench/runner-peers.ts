// LangGraph and LlamaIndex, in a Python environment of their own in the per-user cache.

import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";

import { ROOT } from "../support/paths.ts";
import { median } from "./report.ts";

const FOLDER = path.join(ROOT, "tests/bench/peer");
const ENVIRONMENT = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "planwire/runner-peers");

export interface Peer {
  shape: string;
  name: string;
  /** CPU milliseconds for the whole run. */
  time: number;
}

export function measurePeers(size: number, runs: number): Peer[] {
  const env = { ...process.env, LANGSMITH_TRACING: "false" };
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  const python = path.join(ENVIRONMENT, "bin/python");
  run("python3", "-m", "venv", ENVIRONMENT);
  run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", path.join(FOLDER, "requirements.txt"));
  const trials: { shape: string; name: string; times: number[] }[] = JSON.parse(run(python, path.join(FOLDER, "overhead.py"), `${size}`, `${runs}`));
  return trials.map(({ shape, name, times }) => ({ shape, name, time: median(times) }));
}
