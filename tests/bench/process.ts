// One start of the binary, with the CPU time and the peak memory that it took.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

import { BINARY } from "../support/paths.ts";

export interface Launch {
  args: string[];
  /** By name. What is not text is saved as JSON. */
  files: Record<string, unknown>;
  env?: Record<string, string>;
  /** A cap on the address space. */
  capMegabytes?: number;
  /** Lines for standard input, which is closed once so many lines have come back. */
  dialogue?: { lines: string[]; replies: number };
}

export interface Ended {
  status: number;
  stdout: string;
  /** The end of standard error. */
  notes: string;
  ms: number;
  megabytes: number;
}

/** Bash tells the CPU time to the millisecond, and GNU time the peak memory. */
export async function launch({ args, files, env, capMegabytes, dialogue }: Launch): Promise<Ended> {
  const cwd = mkdtempSync(path.join(tmpdir(), "planwire-bench-"));
  try {
    for (const [name, file] of Object.entries(files)) writeFileSync(path.join(cwd, name), typeof file === "string" ? file : JSON.stringify(file));
    const cap = capMegabytes ? `ulimit -c 0 -v ${1024 * capMegabytes};` : "";
    const script = `${cap} TIMEFORMAT="%3U %3S"; { time command time -f %M -o peak "$0" "$@" 2>notes; } 2>times`;
    const options = { cwd, env: { ...process.env, ...env, LC_ALL: "C", NO_PROXY: "127.0.0.1" } };
    const child = spawn("bash", ["-c", script, path.resolve(BINARY), ...args], options);
    const [closed, lines] = [once(child, "close"), [] as string[]];
    // A binary that ends without reading is reported by its status.
    child.stdin.on("error", () => {});
    if (dialogue) child.stdin.write(dialogue.lines.join("\n") + "\n");
    else child.stdin.end();
    for await (const line of createInterface(child.stdout)) if (lines.push(line) === dialogue?.replies) child.stdin.end();
    const [status] = (await closed) as [number];
    const read = (name: string) => readFileSync(path.join(cwd, name), "utf8").trim();
    const [user, system] = read("times").split(" ").map(Number);
    const megabytes = Number(read("peak").split("\n").at(-1)) / 1000;
    return { status, stdout: lines.join("\n"), notes: read("notes").slice(-1000), ms: 1000 * (user + system), megabytes };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
