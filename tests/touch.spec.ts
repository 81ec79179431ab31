// Fingers on a tablet and on a phone.

import type { Page } from "@playwright/test";

import { button, centre, node, onCanvas, port, shifted, smallWorkflow, title, undoable, zoomPercent, type Point } from "./support/canvas.ts";
import { example, expect, exported, openWorkflow, test } from "./support/index.ts";

/** Puts a finger on the start of each stroke, moves them all to their ends, and lifts them. */
async function swipe(page: Page, ...strokes: [Point, Point][]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const touchPoints = strokes.map(([from, to], id) => ({ id, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }));
    await session.send("Input.dispatchTouchEvent", { type: share ? "touchMove" : "touchStart", touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await session.detach();
}

async function spread(page: Page, about: Point): Promise<void> {
  const stroke = async (x: number): Promise<[Point, Point]> => [await shifted(about, x, 0), await shifted(about, 2 * x, 0)];
  await swipe(page, await stroke(-40), await stroke(40));
}

test.use({ hasTouch: true });

test("fingers pan, drag, wire and pinch", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  const [home, empty] = [await centre(title(page, "a")), await onCanvas(page, 0.3, 0.5)];
  await swipe(page, [empty, await shifted(empty, 40, 20)]);
  await expect.poll(() => centre(title(page, "a"))).toEqual(await shifted(home, 40, 20));
  const moved = await undoable(page, async () => swipe(page, [await centre(title(page, "a")), await shifted(title(page, "a"), 40, 64)]));
  expect(moved.layout!.a).toEqual([40, 64]);
  await swipe(page, [await centre(port(page, "a", "out:ok")), await centre(port(page, "c", "in:loud"))]);
  await spread(page, await centre(node(page, "c")));
  await expect.poll(() => zoomPercent(page)).toBe(200);
  const { steps, layout } = await exported(page);
  expect(steps[2].args).toEqual({ loud: "source: a.output.ok" });
  expect(layout, "a pinch that starts on a node does not move it").toEqual(moved.layout);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 760 }, isMobile: true });

  test("a link is read and run", async ({ page }) => {
    await openWorkflow(page, example());
    await expect(node(page, "query_database")).toBeInViewport({ ratio: 0.99 });
    await button(page, "Fit to window").tap();
    for (const { name } of example().steps) await expect(node(page, name)).toBeInViewport({ ratio: 0.99 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    const fitted = await zoomPercent(page);
    await spread(page, await centre(node(page, "get_weather")));
    await expect.poll(() => zoomPercent(page)).toBeGreaterThan(fitted * 1.9);
    await title(page, "get_weather").tap();
    await expect(page.getByRole("complementary", { name: "Inspector" })).toContainText("Get the current weather");

    await button(page, "Run").tap();
    const form = page.getByRole("dialog");
    await form.getByLabel("city", { exact: true }).fill("Berlin");
    await form.getByRole("button", { name: "Run", exact: true }).tap();
    await expect(page.getByRole("tabpanel", { name: "Run" })).toContainText("Sunny, 21.5°C");
  });
});
