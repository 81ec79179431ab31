// A plan that fetches two tables, and filters, joins and groups them, beside the same program in CPython.

import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";

import type { Browser } from "@playwright/test";

import { BINARY } from "../support/paths.ts";
import { serveMock, serveStatic } from "../support/servers.ts";
import type { Workflow } from "../support/workflows.ts";
import { median, printTable } from "./report.ts";
import { inBinary, inPage, typical } from "./running.ts";

/** A reply has a limit on its size, so the rows come in parts. */
const ROWS_PER_PART = 100_000;
const CUSTOMERS = 1000;

const program = (parts: number) => `
customers = fetch_customers()
${Array.from({ length: parts }, (_, part) => `part_${part} = fetch_orders(part=${part})`).join("\n")}
orders = [o for part in [${Array.from({ length: parts }, (_, part) => `part_${part}`).join(", ")}] for o in part]
by_id = {c["id"]: c for c in customers}
paid = [o for o in orders if o["status"] == "paid" and o["total"] > 10]
totals = {}
for o in paid:
    city = by_id[o["customer"]]["city"]
    totals[city] = totals.get(city, 0) + o["total"]
return {"totals": sorted(totals.items()), "paid": len(paid)}
`;

const inPython = (url: string, text: string) => `
import json, sys, time, urllib.request
def fetch(path): return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open("${url}" + path))
def fetch_customers(): return fetch("customers")
def fetch_orders(part): return fetch(f"orders?part={part}")
def plan():${text.replaceAll("\n", "\n    ")}
began = time.process_time()
result = plan()
print(json.dumps({"result": result, "ms": 1000 * (time.process_time() - began)}))
`;

export async function benchPython(browser: Browser, runs: number): Promise<void> {
  const [server, mock] = [await serveStatic(), await serveMock()];
  const customers = Array.from({ length: CUSTOMERS }, (_, id) => ({ id, city: `City ${id % 50}` }));
  const orders = Array.from({ length: ROWS_PER_PART }, (_, id) => ({ id, customer: (id * 7) % CUSTOMERS, status: id % 3 ? "paid" : "open", total: id % 97 }));
  mock.on("GET /customers", () => customers);
  mock.on("GET /orders", () => orders);
  const tools = ["customers", "orders"].map((name) => ({ name: `fetch_${name}`, http: { method: "GET", url: mock.url + name } }));
  const rows: string[][] = [];
  try {
    for (const parts of [1, 10]) {
      const text = program(parts);
      const cpython: { result: unknown; ms: number }[] = [];
      for (let run = 0; run < runs; run++) {
        const { stdout } = await promisify(execFile)("python3", ["-c", inPython(mock.url, text)]);
        cpython.push(JSON.parse(stdout) as (typeof cpython)[number]);
      }
      const { steps } = JSON.parse(execFileSync(BINARY, ["import", "-"], { input: text, encoding: "utf8" })) as Workflow;
      const workload = { workflow: { planwire: 2, tools, steps } as Workflow, result: cpython[0].result };
      const theirs = median(cpython.map(({ ms }) => ms));
      const cell = (ms: number) => `${ms.toFixed(0)} (${(ms / theirs).toFixed(1)}×)`;
      const binary = await typical(runs, () => inBinary(workload));
      const page = await typical(parts > 1 ? 1 : runs, () => inPage(browser, server.url, workload));
      rows.push([(parts * ROWS_PER_PART).toLocaleString("en"), theirs.toFixed(0), cell(binary.all), cell(page.all)]);
    }
    printTable("Fetch, filter, join and group: CPU ms, against CPython", ["Rows", "CPython", "The binary", "The page, all processes"], rows);
  } finally {
    await Promise.all([server.close(), mock.close()]);
  }
}
