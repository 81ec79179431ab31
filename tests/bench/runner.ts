// What the runner itself costs, in the binary and in the page, beside LangGraph and LlamaIndex.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

import type { Browser } from "@playwright/test";

import { BINARY } from "../support/paths.ts";
import { dialog, header, panel } from "../support/run.ts";
import { serveMock, serveStatic } from "../support/servers.ts";
import { fragment } from "../support/workflows.ts";
import { median, printTable } from "./report.ts";
import { measurePeers } from "./runner-peers.ts";
import { SHAPES, slowCalls, type Workload } from "./runner-workloads.ts";
import { Tab, type Cost } from "./tab.ts";

/** The whole process, with its progress going to a file. Node cannot tell a child's CPU time, so Bash does. */
async function inBinary({ workflow, result }: Workload): Promise<Cost> {
  const folder = mkdtempSync(path.join(tmpdir(), "planwire-bench-"));
  try {
    writeFileSync(path.join(folder, "workflow.json"), JSON.stringify(workflow));
    const script = `TIMEFORMAT="%3R %3U %3S"; time "$0" run workflow.json 2>progress || { tail progress >&2; exit 1; }`;
    const options = { cwd: folder, env: { ...process.env, LC_ALL: "C", NO_PROXY: "127.0.0.1" }, maxBuffer: Infinity };
    const { stdout, stderr } = await promisify(execFile)("bash", ["-c", script, path.resolve(BINARY)], options);
    assert.deepEqual(JSON.parse(stdout), result);
    const [wall, user, system] = stderr.split(" ").map((seconds) => 1000 * Number(seconds));
    return { wall, main: user + system, all: user + system };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs in the page, so that nothing polls it meanwhile. The status says "Succeeded" once storage agrees. */
const pressAndWait = (button: string) => `new Promise((done) => {
  new MutationObserver(() => {
    const status = document.querySelector('[aria-label="Run status"]')?.textContent ?? "";
    if (/^(Succeeded|Failed|Finished)/.test(status.trim())) done();
  }).observe(document.querySelector(".dock"), { subtree: true, childList: true, characterData: true });
  document.querySelector(${JSON.stringify(button)}).click();
})`;

/** From pressing Run to the frame that shows the result. */
async function inPage(browser: Browser, url: string, { workflow, result }: Workload): Promise<Cost> {
  const tab = await Tab.open(browser);
  await tab.load(url + fragment(workflow), ".canvas");
  await tab.page.waitForURL((address) => !address.hash);
  await tab.page.getByText("Saved", { exact: true }).waitFor();
  if (workflow.tools) {
    await header(tab.page, "Run").click();
    await dialog(tab.page).waitFor();
  }
  const cost = await tab.perFrame(1, () => tab.page.evaluate(pressAndWait(workflow.tools ? "dialog [type=submit]" : "[data-command=run]")));
  const download = tab.page.waitForEvent("download");
  await panel(tab.page).getByRole("button", { name: "Download JSON" }).click();
  assert.deepEqual(await json(await (await download).createReadStream()), result);
  await tab.page.close();
  return cost;
}

async function typical(runs: number, measure: () => Promise<Cost>): Promise<Cost> {
  const costs: Cost[] = [];
  for (let run = 0; run < runs; run++) costs.push(await measure());
  const middle = (key: keyof Cost) => median(costs.map((cost) => cost[key]));
  return { main: middle("main"), all: middle("all"), wall: middle("wall") };
}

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
