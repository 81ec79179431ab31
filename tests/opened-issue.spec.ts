// From an empty page to a workflow that a real Gitea starts.

import { LACKS_TEMPORAL, startCluster, WHY_SKIPPED } from "./support/cluster.ts";
import { test } from "./support/index.ts";
import { testOpenedIssue } from "./support/opened-issue.ts";
import { serveWithData } from "./support/owner.ts";

testOpenedIssue("an issue that is opened is labelled and mailed with no page open, and its run is then on the canvas", serveWithData);

test.describe("on Temporal and Postgres, with two workers", () => {
  test.skip(LACKS_TEMPORAL, WHY_SKIPPED);
  testOpenedIssue("an issue that is opened is labelled and mailed, and its run is then on the canvas", async () => {
    const cluster = await startCluster();
    const [server] = await Promise.all([cluster.serve(), cluster.work(), cluster.work()]);
    return { ...server, close: cluster.close };
  });
});
