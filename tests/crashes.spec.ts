// A small crash campaign. `./dev bench crashes` runs the whole one. It runs the binary, and no browser.

import { test } from "@playwright/test";

import { crashCampaign } from "./support/crash-campaign.ts";

test("each acknowledged event runs once and no write is doubled, though the server is killed again and again", async () => {
  test.setTimeout(180_000);
  await crashCampaign({ events: 150, kills: 6, seed: 1 });
});
