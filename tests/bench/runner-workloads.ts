// The workflows of the runner benchmark, each with the result that it must give.

import { setTimeout as sleep } from "node:timers/promises";

import type { Mock } from "../support/servers.ts";
import type { Step, Workflow } from "../support/workflows.ts";

export interface Workload {
  workflow: Workflow;
  result: unknown;
}

const range = (length: number) => Array.from({ length }, (_, index) => index);
const ending = (steps: Step[], args: Step["args"]): Workflow => ({ planwire: 1, steps: [...steps, { name: "output_model", args }] });

export const SHAPES: Record<string, (size: number) => Workload> = {
  chain(size) {
    const steps = range(size).map((index) => ({ id: `s${index}`, name: "set", args: { n: index ? `source: s${index - 1}.output.n` : 7 } }));
    return { workflow: ending(steps, { n: `source: s${size - 1}.output.n` }), result: { n: 7 } };
  },
  "fan-out"(size) {
    const steps = [
      { id: "list", name: "set", args: { items: range(size) } },
      { id: "each", name: "set", for_each: "source: list.output.items", args: { n: "source: item.output" } },
    ];
    return { workflow: ending(steps, { all: "source: each.output" }), result: { all: range(size).map((n) => ({ n })) } };
  },
};

/**
 * Five layers of five calls, each reading two of the layer before. A reply is the time at which the call would end if
 * nothing were ever kept waiting, so the result checks the wiring, and its largest number is the critical path.
 */
export function slowCalls(mock: Mock): Workload & { criticalPath: number } {
  mock.on("GET /slow", async ({ query }) => {
    await sleep(Number(query.ms));
    return { ends: Math.max(Number(query.left), Number(query.right)) + Number(query.ms) };
  });
  const steps: Step[] = [];
  let layer = range(5).map(() => ({ source: 0 as number | string, ends: 0 }));
  for (const depth of range(5)) {
    layer = layer.map((left, place, before) => {
      const [id, right] = [`c${depth}_${place}`, before[(place + 1) % before.length]];
      // Uneven, so that a runner which waits for a whole layer falls behind the critical path.
      const ms = [800, 100, 300, 200, 400][(place + 3 * depth) % 5];
      steps.push({ id, name: "slow", args: { ms, left: left.source, right: right.source } });
      return { source: `source: ${id}.output.ends`, ends: Math.max(left.ends, right.ends) + ms };
    });
  }
  const tools = [{ name: "slow", http: { method: "GET", url: `${mock.url}slow` } }];
  const ends = layer.map((call) => call.ends);
  return { workflow: { ...ending(steps, { ends: layer.map((call) => call.source) }), tools }, result: { ends }, criticalPath: Math.max(...ends) };
}
