// Work whose cost could explode, in the binary: at a usual size and at ten times that, and beside a lighter form of itself.

import { serveMock } from "../support/servers.ts";
import { schemaWorks } from "./growth-schemas.ts";
import { type Job, type Work, valueWorks } from "./growth-workloads.ts";
import { launch } from "./process.ts";
import { median, printTable } from "./report.ts";

async function measure(job: Job, runs: number) {
  const ends = [];
  while (ends.length < runs) ends.push(await launch(job));
  const outcome = [...new Set(ends.map(job.outcome))].join(", ");
  return { ms: median(ends.map(({ ms }) => ms)), megabytes: median(ends.map(({ megabytes }) => megabytes)), outcome };
}

async function row({ name, usual, job, lighter }: Work, runs: number): Promise<string[]> {
  const sizes = [usual, 10 * usual];
  const [uses, others] = [[] as Awaited<ReturnType<typeof measure>>[], [] as Awaited<ReturnType<typeof measure>>[]];
  for (const size of sizes) {
    uses.push(await measure(job(size), runs));
    if (lighter) others.push(await measure(lighter.job(size), runs));
  }
  const times = (ratio: number) => `${ratio.toFixed(ratio < 2 ? 2 : 1)}×`;
  const grown = (key: "ms" | "megabytes") => `${uses.map((use) => use[key].toFixed(0)).join(" / ")} (${times(uses[1][key] / uses[0][key])})`;
  const against = (key: "ms" | "megabytes") => others.map((other, at) => times(uses[at][key] / other[key])).join(" / ");
  const outcomes = [...new Set(uses.map(({ outcome }) => outcome))].join(" / ");
  return [name, sizes.map((size) => size.toLocaleString("en")).join(" / "), grown("ms"), grown("megabytes"), lighter?.name ?? "", against("ms"), against("megabytes"), outcomes];
}

/** At a `size` of 1,000 each work has its usual size. `only` keeps the works whose names hold that text. */
export async function benchGrowth(size: number, runs: number, only = ""): Promise<void> {
  const [mock, rows] = [await serveMock(), [] as string[][]];
  try {
    for (const work of [...valueWorks(mock, size), ...schemaWorks(mock, size)]) {
      if (work.name.includes(only)) rows.push(await row(work, runs));
    }
  } finally {
    await mock.close();
  }
  const header = ["Work", "Sizes", "CPU, ms", "Peak memory, MB", "Beside", "CPU against that", "Memory against that", "Outcome"];
  printTable("The usual size / ten times it. Linear growth gives at most 10×.", header, rows);
}
