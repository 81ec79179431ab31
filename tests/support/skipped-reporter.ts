// Adds the skipped tests to the log of `./dev test`, in the form in which the Rust tests report theirs.

import { appendFileSync } from "node:fs";

import type { FullConfig, Reporter, Suite } from "@playwright/test/reporter";

export default class SkippedReporter implements Reporter {
  private suite?: Suite;

  printsToStdio = () => false;

  onBegin(_: FullConfig, suite: Suite): void {
    this.suite = suite;
  }

  onEnd(): void {
    for (const test of this.suite?.allTests() ?? []) {
      // One that a failure or Ctrl-C kept from running has the outcome "skipped" too, but no such annotation.
      const skip = test.annotations.find(({ type }) => type === "skip" || type === "fixme");
      if (!skip) continue;
      const name = test.titlePath().filter(Boolean).join(" › ");
      appendFileSync(process.env.PLANWIRE_TEST_LOG!, `SKIPPED ${name}: ${skip.description || "No reason is given."}\n`);
    }
  }
}
