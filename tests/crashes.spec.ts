// Small crash campaigns. `./dev bench crashes cluster-crashes` runs the whole ones. They run the binary, and no browser.

import { test } from "@playwright/test";

import { LACKS_TEMPORAL, WHY_SKIPPED } from "./support/cluster.ts";
import { crashCampaign, singleServer, wholeCluster } from "./support/crash-campaign.ts";

test("each acknowledged event runs once and no write is doubled, though the server is killed again and again", async () => {
  test.setTimeout(180_000);
  await crashCampaign({ events: 150, kills: 6, seed: 1 }, singleServer);
});

test("the same holds on Temporal, though workers are killed, and so are Temporal and one of two servers", async () => {
  test.skip(LACKS_TEMPORAL, WHY_SKIPPED);
  test.setTimeout(300_000);
  await crashCampaign({ events: 80, kills: 4, seed: 1 }, wholeCluster);
});
