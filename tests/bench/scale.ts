// Time and peak memory at a usual size and at ten times that, in the binary and in the page.

import assert from "node:assert/strict";

import type { Browser } from "@playwright/test";

import { saved } from "../support/library.ts";
import { serveStatic } from "../support/servers.ts";
import { openText, textStatus } from "../support/text.ts";
import { exported, fragment } from "../support/workflows.ts";
import { launch } from "./process.ts";
import { median, printTable } from "./report.ts";
import { SHAPES } from "./runner-workloads.ts";
import { Tab } from "./tab.ts";

/** CPU milliseconds and megabytes. */
type Use = [number, number];

const many = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const chain = (size: number) => SHAPES.chain(size).workflow;
const text = { type: "string" };
const fields = { type: "object", properties: { id: text, note: text } };

function agents(size: number) {
  const tools = many(Math.ceil(size / 2), (index) => ({ name: `a${index}`, agent: { handoff: index ? [`a${index - 1}`] : [] } }));
  return { planwire: 1, tools, steps: many(size, (index) => ({ id: `s${index}`, name: tools.at(-1)!.name })) };
}

function bodies(size: number) {
  const tools = many(Math.ceil(size / 2), (index) => ({ name: `w${index}`, workflow: { steps: [{ name: "set", args: { index } }] } }));
  return { planwire: 1, tools, steps: tools.map(({ name }) => ({ name })) };
}

function openapi(size: number) {
  const get = { parameters: [{ name: "q", in: "query", schema: text }], responses: { 200: { content: { "application/json": { schema: fields } } } } };
  return { openapi: "3.0.3", servers: [{ url: "https://api.test" }], paths: Object.fromEntries(many(size, (index) => [`/p${index}`, { get }])) };
}

const nodes = (size: number) => many(size, (index) => ({ id: `n${index}`, tool: "set", arguments: { n: "{input}" } }));
const stepsOf = (output: string) => JSON.parse(output).steps.length as number;
const toolsOf = (output: string) => JSON.parse(output).tools.length as number;

/** A command, its file for a size, and whether its output is right. A status other than 0 fails the benchmark too. */
const JOBS: Record<string, [string, (size: number) => unknown, (output: string, size: number) => boolean]> = {
  "load and export": ["import", chain, (output, size) => stepsOf(output) === size + 1],
  check: ["check --json", chain, (output) => JSON.parse(output).diagnostics.length === 0],
  "check agents": ["check --json", agents, (output) => !output.includes('"error"')],
  link: ["link --base https://app.test/", chain, (output) => output.startsWith("https://app.test/#w1.")],
  run: ["run", chain, (output) => JSON.parse(output).n === 7],
  "run workflow tools": ["run", bodies, (output, size) => Object.keys(JSON.parse(output)).length === Math.ceil(size / 2)],
  "import OpenAPI": ["import", openapi, (output, size) => toolsOf(output) === size],
  "import functions": ["import", (size) => many(size, (index) => ({ name: `f${index}`, parameters: fields })), (output, size) => toolsOf(output) === size],
  "import cURL": ["import", (size) => `curl https://api.test ${many(size, (index) => `-d f${index}=1`).join(" ")}`, (output, size) => output.includes(`"f${size - 1}"`)],
  "import Agentflow": ["import", (size) => ({ tasks: many(size, (index) => ({ action: `Say ${index}.` })) }), (output, size) => stepsOf(output) === size + 2],
  "import Aglet": ["import", (size) => ({ type: "workflow", config: { nodes: [...nodes(size), { id: "end", final: "Done" }] } }), (output, size) => stepsOf(output) === size + 1],
};

async function inBinary([command, make, isRight]: (typeof JOBS)[string], size: number, runs: number): Promise<Use> {
  const [files, uses] = [{ file: make(size) }, [] as Use[]];
  while (uses.length < runs) {
    const { status, stdout, notes, ms, megabytes } = await launch({ args: [...command.split(" "), "file"], files });
    assert.equal(status, 0, notes);
    assert.ok(isRight(stdout, size), `${command} at ${size} gave ${stdout.slice(0, 300)}`);
    uses.push([ms, megabytes]);
  }
  return [median(uses.map(([ms]) => ms)), median(uses.map(([, megabytes]) => megabytes))];
}

/** One tab does all three, and Wasm memory never shrinks, so each has the peak so far. */
async function inPage(browser: Browser, url: string, size: number): Promise<Record<string, Use>> {
  const [tab, workflow] = [await Tab.open(browser), chain(size)];
  const measured = async (act: () => Promise<unknown>): Promise<Use> => [(await tab.perFrame(1, act)).main, await tab.memory()];
  const opening = await tab.load(url + fragment(workflow), ".canvas");
  const open: Use = [opening.main, await tab.memory()];
  await saved(tab.page);
  const share = await measured(async () => assert.deepEqual((await exported(tab.page)).steps, workflow.steps));
  const view = await measured(async () => {
    await openText(tab.page);
    assert.equal(parseInt(await textStatus(tab.page).innerText()), size + 1);
  });
  await tab.page.close();
  return { "page: open a link": open, "page: share and export": share, "page: text view": view };
}

/** The ratios leave out what a size of 1 takes, which would make any growth look small. */
function row(job: string, [least, usual, tenfold]: Use[]): string[] {
  const cells = (at: number) => {
    const ratio = usual[at] > least[at] ? `${((tenfold[at] - least[at]) / (usual[at] - least[at])).toFixed(1)}×` : "too small to tell";
    return [[least, usual, tenfold].map((use) => use[at].toFixed(0)).join(" / "), ratio];
  };
  return [job, ...cells(0), ...cells(1)];
}

export async function benchScale(browser: Browser, size: number, runs: number): Promise<void> {
  const [sizes, rows] = [[1, size, 10 * size], [] as string[][]];
  const site = await serveStatic();
  try {
    for (const [name, job] of Object.entries(JOBS)) {
      const uses = [];
      for (const size of sizes) uses.push(await inBinary(job, size, runs));
      rows.push(row(name, uses));
    }
    const pages: Record<string, Use>[] = [];
    for (const size of sizes) pages.push(await inPage(browser, site.url, size));
    for (const name of Object.keys(pages[0])) rows.push(row(name, pages.map((page) => page[name])));
  } finally {
    await site.close();
  }
  printTable(`Sizes ${sizes.join(" / ")}. Linear growth gives 10×.`, ["Job", "CPU, ms", "Ratio", "Peak memory, MB", "Ratio"], rows);
}
