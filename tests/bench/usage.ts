// What a process that is still running has used, as Linux tells it.

import { readFileSync } from "node:fs";

const MS_PER_TICK = 10;

export function usageOf(pid: number): { cpuMs: number; megabytes: number; peakMegabytes: number } {
  const [status, stat] = ["status", "stat"].map((file) => readFileSync(`/proc/${pid}/${file}`, "utf8"));
  const megabytes = (key: string) => (Number(new RegExp(`${key}:\\s+(\\d+)`).exec(status)![1]) * 1024) / 1e6;
  // After the program's name, which may have spaces.
  const [user, system] = stat.slice(stat.lastIndexOf(")") + 2).split(" ").slice(11).map(Number);
  return { cpuMs: MS_PER_TICK * (user + system), megabytes: megabytes("VmRSS"), peakMegabytes: megabytes("VmHWM") };
}
