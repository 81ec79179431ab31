// The views of a result: Markdown, and what is drawn of 10 MB.

import { text } from "node:stream/consumers";

import type { Page } from "@playwright/test";

import { expect, test, type Mock } from "./support/index.ts";
import { expectAccessible, openAndRun, region } from "./support/run.ts";

async function showResult(page: Page, mock: Mock, reply: unknown) {
  mock.on("GET /reply", () => reply);
  const tools = [{ name: "reply", http: { method: "GET", url: `${mock.url}reply` } }];
  await openAndRun(page, { planwire: 1, tools, steps: [{ name: "reply" }] });
  return region(page, "Result");
}

test("Markdown is rendered, while HTML, images and script links stay inert", async ({ page, mock }) => {
  const report = [
    "# Sales\n\nUp **12%** in `Q3`, says [the source](https://news.test/a).",
    "| Team | Net |\n|---|--:|\n| north | 12 |",
    "- [x] counted\n- checked\n\n> Quoted",
    `<img src="${mock.url}raw.png">`,
    `![chart](${mock.url}chart.png) [click](javascript:alert(1))`,
  ].join("\n\n");
  await page.route("**/formats_bg.wasm", (route) => route.abort(), { times: 1 });
  const result = await showResult(page, mock, { report });
  await result.getByRole("button", { name: "Try again" }).click();

  const markdown = result.locator(".markdown");
  await expect(markdown.getByRole("heading")).toHaveText("Sales");
  await expect(markdown.getByRole("cell")).toHaveText(["north", "12"]);
  await expect(markdown.getByRole("link")).toHaveText(["the source", "[Image: chart]"]);
  await expect(markdown).toContainText("<img src=");
  await expect(markdown.locator("img")).toHaveCount(0);
  expect(mock.requests.map((request) => request.path)).toEqual(["/reply"]);
  await expectAccessible(page, ".markdown");
});

const many = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const LARGE: Record<string, () => unknown> = {
  list: () => many(100_000, (id) => ({ id, name: `name ${id}`, note: "n".repeat(60) })),
  object: () => Object.fromEntries(many(200_000, (id) => [`key_${id}`, "v".repeat(35)])),
  text: () => "# Title\n\nSome **bold** words in a line of fifty.\n\n".repeat(200_000),
  "cell and key": () => [{ list: many(500_000, (id) => id), text: "t".repeat(3e6), ["k".repeat(3e6)]: 1 }],
};

for (const [shape, make] of Object.entries(LARGE)) {
  test(`a 10 MB ${shape} is drawn in part, and downloads whole`, async ({ page, mock }) => {
    test.slow();
    const reply = make();
    const result = await showResult(page, mock, reply);
    await result.getByRole("button", { name: "Download JSON" }).waitFor({ timeout: 60_000 });
    if (shape === "object") await result.getByText("200000 fields").click();
    await expect(result.getByRole("button", { name: /^Show more/ }).first()).toBeVisible();
    expect(await result.locator("*").count()).toBeLessThan(6000);
    expect((await result.textContent())?.length).toBeLessThan(100_000);

    const download = page.waitForEvent("download");
    await result.getByRole("button", { name: "Download JSON" }).click();
    const downloaded = JSON.parse(await text(await (await download).createReadStream()));
    expect(JSON.stringify(downloaded) === JSON.stringify({ reply })).toBe(true);
  });
}
