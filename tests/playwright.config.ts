import { defineConfig } from "@playwright/test";

import { findChromium } from "./support/paths.ts";

// Otherwise the binary would make a key in the home folder, the first time that it stores a connection.
process.env.PLANWIRE_KEY = Buffer.alloc(32, "test").toString("base64");

export default defineConfig({
  testMatch: "*.spec.ts",
  forbidOnly: Boolean(process.env.CI),
  // A test that passes only the second time is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  timeout: 60_000,
  expect: { timeout: 10_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: findChromium(),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
        // No test can reach another machine, whatever host a workflow names.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        "--no-proxy-server",
      ],
    },
  },
});
