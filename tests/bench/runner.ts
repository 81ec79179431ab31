// What the runner itself costs, in the binary and in the page, beside LangGraph and LlamaIndex.

import type { Browser } from "@playwright/test";

import { serveMock, serveStatic } from "../support/servers.ts";
import { printTable } from "./report.ts";
import { measurePeers } from "./runner-peers.ts";
import { SHAPES, slowCalls } from "./runner-workloads.ts";
import { inBinary, inPage, typical } from "./running.ts";
import type { Cost } from "./tab.ts";

const times = (ratio: number) => `${ratio.toFixed(2)}×`;

/** `size` is the one that the peers run. Planwire also runs a tenth of it and ten times it. */
export async function benchRunner(browser: Browser, size: number, runs: number): Promise<void> {
  const [server, mock, peers] = [await serveStatic(), await serveMock(), measurePeers(size, runs)];
  const sizes = [Math.ceil(size / 10), size, size * 10];
  const perStep = (time: number, steps = size) => ((1000 * time) / steps).toFixed(0);
  const [compared, scaled] = [[] as string[][], [] as string[][]];
  try {
    for (const [shape, make] of Object.entries(SHAPES)) {
      const [binary, page] = [[] as Cost[], [] as Cost[]];
      for (const steps of sizes) {
        binary.push(await typical(3 * runs, () => inBinary(make(steps))));
        page.push(await typical(steps === size ? runs : 1, () => inPage(browser, server.url, make(steps))));
      }
      const rivals = peers.filter((peer) => peer.shape === shape);
      const fastest = Math.min(...rivals.map((peer) => peer.time));
      const ours = (name: string, time: number) => [shape, name, perStep(time), times(time / fastest)];
      compared.push(
        ...rivals.map(({ name, time }) => [shape, name, perStep(time), `${(time / fastest).toFixed(2)}×`]),
        ours("Planwire, the binary", binary[1].all),
        ours("Planwire, the page's main thread", page[1].main),
        ours("Planwire, all the browser's processes", page[1].all),
      );
      const row = (name: string, costs: Cost[]) => [shape, name, ...costs.map((cost, index) => perStep(cost.main, sizes[index]))];
      scaled.push(row("The binary", binary), row("The page's main thread", page));
    }
    printTable(`${size} steps or items that do nothing`, ["Shape", "Runner", "CPU µs each", "Against the faster peer"], compared);
    printTable("CPU µs per step or item, by size", ["Shape", "Runner", ...sizes.map(String)], scaled);

    const slow = slowCalls(mock);
    const row = (name: string, { wall }: Cost) => [name, wall.toFixed(0), times(wall / slow.criticalPath)];
    printTable(`25 slow calls, whose critical path is ${slow.criticalPath} ms`, ["Runner", "Wall ms", "Against the critical path"], [
      row("The binary", await typical(runs, () => inBinary(slow))),
      row("The page", await typical(runs, () => inPage(browser, server.url, slow))),
    ]);
  } finally {
    await Promise.all([server.close(), mock.close()]);
  }
}
