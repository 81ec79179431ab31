// ./dev bench [--nodes 100,1000,5000] [--steps 1000] [--runs 3] [--only TEXT] [--events 1000] [--seed 1] [--seconds 10] [--history 100000] [--items 50000] [PART...]

import { cpus } from "node:os";
import { parseArgs } from "node:util";

import { chromium } from "@playwright/test";

import config from "../playwright.config.ts";
import { singleServer, wholeCluster } from "../support/crash-campaign.ts";
import { benchCanvas } from "./canvas.ts";
import { benchLongLoop, benchWorkers } from "./cluster.ts";
import { benchCrashes } from "./crashes.ts";
import { benchDownload } from "./download.ts";
import { benchGrowth } from "./growth.ts";
import { benchHistory } from "./history.ts";
import { benchImport } from "./import.ts";
import { benchKnowledge } from "./knowledge.ts";
import { benchPython } from "./python.ts";
import { benchRunner } from "./runner.ts";
import { benchScale } from "./scale.ts";
import { benchWebhooks } from "./webhooks.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    nodes: { type: "string", default: "100,1000,5000" },
    steps: { type: "string", default: "1000" },
    runs: { type: "string", default: "3" },
    only: { type: "string" },
    events: { type: "string", default: "1000" },
    seed: { type: "string", default: "1" },
    seconds: { type: "string", default: "10" },
    history: { type: "string", default: "100000" },
    items: { type: "string", default: "50000" },
  },
});
const browser = await chromium.launch(config.use?.launchOptions);
const parts: Record<string, () => Promise<void>> = {
  download: () => benchDownload(browser),
  import: () => benchImport(browser, Number(values.runs)),
  knowledge: () => benchKnowledge(browser, Number(values.runs)),
  runner: () => benchRunner(browser, Number(values.steps), Number(values.runs)),
  python: () => benchPython(browser, Number(values.runs)),
  scale: () => benchScale(browser, Number(values.steps), Number(values.runs)),
  growth: () => benchGrowth(Number(values.steps), Number(values.runs), values.only),
  crashes: () => benchCrashes(Number(values.events), Number(values.seed), Number(values.runs), singleServer),
  webhooks: () => benchWebhooks(Number(values.seconds), Number(values.runs)),
  history: () => benchHistory(browser, Number(values.history), Number(values.runs)),
  "cluster-crashes": () => benchCrashes(Number(values.events) / 2, Number(values.seed), Number(values.runs), wholeCluster),
  "cluster-workers": () => benchWorkers(Number(values.runs)),
  "cluster-loop": () => benchLongLoop(Number(values.items)),
  canvas: () => benchCanvas(browser, values.nodes.split(",").map(Number), Number(values.runs)),
};
try {
  console.log(`${cpus().length} cores of ${cpus()[0].model}; Chromium ${browser.version()}; median of ${values.runs}`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
    if (!(name in parts)) throw new Error(`There is no benchmark "${name}". There are: ${Object.keys(parts).join(", ")}.`);
    await parts[name]();
  }
} finally {
  await browser.close();
}
