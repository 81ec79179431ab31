// What one run of a workflow costs, in the binary and in the page.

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
import { fragment } from "../support/workflows.ts";
import { median } from "./report.ts";
import type { Workload } from "./runner-workloads.ts";
import { Tab, type Cost } from "./tab.ts";

/** The whole process, with its progress going to a file. Node cannot tell a child's CPU time, so Bash does. */
export async function inBinary({ workflow, result }: Workload): Promise<Cost> {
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
export async function inPage(browser: Browser, url: string, { workflow, result }: Workload): Promise<Cost> {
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

export async function typical(runs: number, measure: () => Promise<Cost>): Promise<Cost> {
  const costs: Cost[] = [];
  for (let run = 0; run < runs; run++) costs.push(await measure());
  const middle = (key: keyof Cost) => median(costs.map((cost) => cost[key]));
  return { main: middle("main"), all: middle("all"), wall: middle("wall") };
}
