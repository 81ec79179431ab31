// Drawing, moving and removing wires with a pointer.

import {
  button, centre, drag, fields, hold, isPainted, midway, node, onCanvas, orderPort, pick, port, shifted, smallWorkflow, title, undoable,
} from "./support/canvas.ts";
import { expect, exported, openWorkflow, test } from "./support/index.ts";

test("a wire snaps to a port, is re-plugged, and is pulled off", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  const near = await shifted(port(page, "c", "in:loud"), -16, 4);
  const drawn = await undoable(page, () => drag(page, port(page, "a", "out:ok"), near));
  expect(drawn.steps[2].args).toEqual({ loud: "source: a.output.ok" });
  const moved = await undoable(page, () => drag(page, port(page, "b", "in:text"), port(page, "c", "in:text")));
  expect(moved.steps[1].args ?? {}).toEqual({});
  expect(moved.steps[2].args).toEqual({ loud: "source: a.output.ok", text: "source: a.output.text" });
  await drag(page, port(page, "c", "in:loud"), await onCanvas(page, 0.3, 0.5));
  expect((await exported(page)).steps[2].args).toEqual({ text: "source: a.output.text" });
});

test("a port that does not fit says why, and Escape puts a wire back", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  await hold(page, port(page, "a", "out:text"), port(page, "c", "in:loud"));
  await expect(page.locator(".wire-refusal")).toContainText(/a\.output\.text is text, but .*loud.* takes/);
  await expect(node(page, "c").locator(".port[data-fit=yes] .port-name")).toHaveText(["text"]);
  await page.mouse.up();
  await hold(page, orderPort(page, "b", "out"), orderPort(page, "a", "in"));
  await expect(page.locator(".wire-refusal")).toContainText("loop");
  await page.mouse.up();
  await drag(page, port(page, "b", "out:said"), title(page, "a"));
  await expect(page.getByText("No free port there fits b.said")).toBeVisible();

  await hold(page, port(page, "b", "in:text"), port(page, "c", "in:text"));
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await expect.poll(async () => isPainted(page, await midway(port(page, "a", "out:text"), port(page, "b", "in:text")))).toBe(true);
  await expect(button(page, "Undo")).toBeDisabled();
});

test("a wire held at the edge pans, and dropped on nothing offers the tools that fit", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  const { steps } = await undoable(page, async () => {
    await drag(page, port(page, "a", "out:ok"), await onCanvas(page, 0.25, 0.5));
    const builtIn = ["to_text · value", "save_file · file_contents", "set_state · value"];
    await expect(page.getByRole("dialog").locator(".picker-title")).toHaveText(["say · text", "say · loud", ...builtIn]);
    await pick(page, "loud");
    await expect(node(page, "say")).toBeVisible();
  });
  expect(steps.at(-1)).toEqual({ name: "say", args: { loud: "source: a.output.ok" } });

  const home = await centre(title(page, "a"));
  await hold(page, port(page, "a", "out:ok"), await onCanvas(page, 0.995, 0.5));
  await expect.poll(async () => (await centre(title(page, "a"))).x).toBeLessThan(home.x - 150);
});

test("lists and objects unfold into ports, and a tool with 80 fields shows what matters", async ({ page }) => {
  const workflow = smallWorkflow();
  const many = Object.fromEntries(Array.from({ length: 80 }, (_, index) => [`f${index}`, { type: "string" }]));
  workflow.tools!.push({ name: "wide", input_schema: fields(many, ["f70"]) });
  workflow.steps[1] = { id: "b", name: "wide", args: { f50: "source: a.output.text" } };
  workflow.layout!.c = [400, 260];
  await openWorkflow(page, workflow);
  for (const place of ["people", "people[0]", "to", "to[0]"]) {
    await node(page, place.startsWith("to") ? "c" : "a").getByRole("button", { name: `Unfold ${place}`, exact: true }).click();
  }
  await drag(page, port(page, "a", "out:people[0].name"), port(page, "c", "in:to[0].name"));
  expect((await exported(page)).steps[2].args).toEqual({ to: [{ name: "source: a.output.people[0].name" }] });
  for (const [id, name] of [["a", "out:people[0].name"], ["c", "in:to[0].name"]]) await expect(port(page, id, name)).toHaveClass(/wired/);

  const names = node(page, "b").locator(".port.in .port-name");
  await expect(names).toHaveText(["f50", "f70", "f0", "f1", "f2", "f3"]);
  await button(page, "74 more fields").click();
  await expect(names.filter({ hasText: /^f\d+$/ })).toHaveCount(80);
});

test("an order-only wire is drawn, and a wire is selected and removed", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  const [from, to] = [orderPort(page, "a", "out"), orderPort(page, "c", "in")];
  expect((await undoable(page, () => drag(page, from, to))).steps[2].after).toEqual(["a"]);
  const order = await midway(from, to);
  await page.mouse.click(order.x, order.y);
  await button(page, "Remove this wire").click();
  await expect.poll(() => isPainted(page, order)).toBe(false);

  const data = await midway(port(page, "a", "out:text"), port(page, "b", "in:text"));
  const { steps } = await undoable(page, async () => {
    await page.mouse.click(data.x, data.y);
    await page.keyboard.press("Delete");
  });
  expect(JSON.stringify(steps)).not.toMatch(/source:|after/);
});

test("a broken wire stays, with its reason", async ({ page }) => {
  const workflow = smallWorkflow();
  workflow.steps[2].args = { text: "They said source: b.output.said", loud: "source: a.output.text" };
  await openWorkflow(page, workflow);
  await expect(button(page, "type mismatch")).toHaveAttribute("title", /a\.output\.text is text/);
  await title(page, "b").click();
  await page.keyboard.press("Delete");
  const loose = page.locator(".wire-label.loose");
  await expect(loose).toHaveAttribute("title", /has been deleted/);
  await expect.poll(async () => isPainted(page, await shifted(port(page, "c", "in:text"), -10, 0))).toBe(true);
  await loose.click();
  await expect(node(page, "c")).toHaveClass(/selected/);
});
