// The crash campaign, which stops at the first broken promise.

import { crashCampaign, type Target } from "../support/crash-campaign.ts";
import { printTable } from "./report.ts";

const EVENTS_PER_KILL = 50;

export async function benchCrashes(events: number, firstSeed: number, runs: number, start: () => Promise<Target>): Promise<void> {
  const [kills, rows] = [Math.ceil(events / EVENTS_PER_KILL), [] as string[][]];
  for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
    const { resent, unknown } = await crashCampaign({ events, kills, seed }, start).catch((cause) => Promise.reject(new Error(`With seed ${seed}`, { cause })));
    rows.push([seed, resent, unknown.arrived + unknown.lost, unknown.arrived].map(String));
  }
  const title = `${events} webhooks and ${kills} kills: each event had one run, and each write arrived once`;
  printTable(title, ["Seed", "Deliveries sent again", "Writes that waited in the inbox", "Of those, had arrived"], rows);
}
