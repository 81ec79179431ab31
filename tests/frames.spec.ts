// Plans with Python on the canvas: code nodes and frames, their state in a run, and editing them by pointer.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import type { Page } from "@playwright/test";

import { centre, drag, isPainted, node, onCanvas, pick, port, shifted, title, zoomPercent } from "./support/canvas.ts";
import { BINARY, expect, exported, openWorkflow, ROOT, test, type Mock } from "./support/index.ts";
import { expectAccessible, goOn, header, panel, row, status } from "./support/run.ts";

test.use({ viewport: { width: 1280, height: 800 } });

const TRIAGE = `issues = list_issues(repo="web", state="open")
urgent = [i for i in issues if "urgent" in i.labels]
for issue in urgent:
    assign(number=issue.number, to="dev-c")
if urgent:
    notify(text="\\n".join(f"#{i.number} {i.title}" for i in urgent))
return {"assigned": len(urgent)}
`;

const GUARDED = `issues = list_issues(repo="web")
seen = {i.number for i in issues}
for issue in issues:
    try:
        assign(number=issue.number, to=issue.labels[0])
    except Exception as error:
        notify(text=str(error))
return {"seen": len(seen)}
`;

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const state = (page: Page, id: string) => node(page, id).locator(".node-state");
const offer = (page: Page, name: string) => page.locator(`[data-tool="${name}"]`).first();
const sent = (mock: Mock) => mock.requests.splice(0).map(({ path, body }) => `${path} ${body}`.trim());
/** A point of a frame's tint, just left of its header. */
const margin = async (page: Page, id: string) => ({ x: (await node(page, id).boundingBox())!.x - 6, y: (await centre(title(page, id))).y - 14 });

async function openPlan(page: Page, mock: Mock, text: string): Promise<void> {
  mock.on("GET /issues", () => [1, 2, 3].map((number) => ({ number, title: `Bug ${number}`, labels: number === 2 ? [] : ["urgent"] })));
  mock.on("POST /assign", ({ body }) => ({ url: `issue/${JSON.parse(body).number}` }));
  mock.on("POST /notify", () => ({}));
  const [plan, tools] = ["plan.py", "tools.json"].map((name) => test.info().outputPath(name));
  writeFileSync(plan, text);
  writeFileSync(tools, readFileSync(path.join(ROOT, "tests/fixtures/issue-tools.json"), "utf8").replaceAll("https://tracker.example/", mock.url));
  await openWorkflow(page, JSON.parse(execFileSync(BINARY, ["import", plan, "--tools", tools], { encoding: "utf8" })));
  await expect(node(page, "for_issue").locator(".port.out").first()).toContainText("object");
}

async function run(page: Page): Promise<void> {
  await header(page, "Run").click();
  await goOn(page);
  await expect(status(page)).toContainText("Succeeded");
}

test("a plan is drawn as code nodes and frames, and a header drags its frame", async ({ page, mock }) => {
  await openPlan(page, mock, TRIAGE);
  await expect(node(page, "urgent").locator(".node-code")).toContainText("urgent = [i for i in issues");
  await expect(node(page, "for_issue")).toContainText("for issue in urgent");
  await expect(node(page, "assign")).toHaveAttribute("data-inside", "for_issue");
  await expect(node(page, "notify").locator(".expression")).toContainText('"\\n".join(');
  await expect(node(page, "notify_text")).toHaveCount(0);
  await expect(page.locator(".canvas")).not.toContainText("python:");
  expect(await zoomPercent(page)).toBeGreaterThan(70);
  expect(await isPainted(page, await margin(page, "if"))).toBe(true);
  await expectAccessible(page, ".canvas");

  const [from, member] = [await centre(title(page, "if")), await centre(title(page, "notify"))];
  await page.keyboard.down("Alt");
  await drag(page, from, await shifted(from, 120, 0));
  await page.keyboard.up("Alt");
  await expect.poll(async () => Math.round(((await centre(title(page, "notify"))).x - member.x) / 10)).toBe(12);
  expect(await isPainted(page, await margin(page, "if"))).toBe(true);

  await page.keyboard.press("ControlOrMeta+d");
  await expect(node(page, "notify_2")).toHaveAttribute("data-inside", "if_2");
  await page.keyboard.press("Delete");
  await expect(node(page, "notify_2")).toHaveCount(0);
});

test("a step in a loop shows its state over all items, runs alone, and can be pinned", async ({ page, mock }) => {
  await openPlan(page, mock, TRIAGE);
  await run(page);
  await expect(state(page, "assign")).toHaveText("2 of 2");
  await expect(state(page, "if")).toHaveText("true");
  await expect(row(page, "for issue in urgent")).toContainText("2 of 2");
  await expect(row(page, "notify_text")).toHaveCount(0);
  sent(mock);

  await title(page, "assign").click();
  await inspector(page).locator("summary", { hasText: "Item 2" }).click();
  await expect(inspector(page).getByRole("region", { name: "Response" })).toContainText("issue/3");
  await inspector(page).getByRole("button", { name: "Run this step" }).click();
  await goOn(page);
  await expect(status(page)).toHaveText(/Partial run of assign · Finished/);
  expect(sent(mock)).toEqual(['/assign {"number":1,"to":"dev-c"}', '/assign {"number":3,"to":"dev-c"}']);
  await expect(node(page, "assign")).toHaveAttribute("data-state", "done");

  await inspector(page).getByRole("button", { name: "Pin the last output" }).click();
  expect((await exported(page)).steps.find(({ name }) => name === "assign")).toMatchObject({ pin: { url: "issue/3" } });
  await header(page, "Run").click();
  await expect(node(page, "assign")).toHaveAttribute("data-state", "pinned");
  await expect(status(page)).toHaveText(/Finished in .*using 1 pinned output/);
  expect(sent(mock).map((request) => request.split(" ")[0])).toEqual(["/issues", "/notify"]);
});

test("a failure that an except catches reads as handled, on the step whose expression failed", async ({ page, mock }) => {
  await openPlan(page, mock, GUARDED);
  await run(page);
  await expect(status(page)).toContainText("with 1 failure handled");
  await expect(node(page, "assign")).toHaveAttribute("data-state", "handled");
  await expect(state(page, "assign")).toHaveText("handled · 2 of 3, 1 failed");
  await expect(state(page, "notify")).toHaveText("1 of 3");
  await row(page, "assign").click();
  await panel(page).locator("summary", { hasText: "Item 2" }).click();
  await expect(panel(page).locator(".run-subject")).toContainText(/range|index|item/i);
  await row(page, "seen").click();
  await expect(panel(page).locator(".run-subject")).toContainText("seen");
  await expect(panel(page)).not.toContainText("$python");
});

test("steps move into and out of frames, and wires stay inside their loop", async ({ page, mock }) => {
  await openPlan(page, mock, TRIAGE);
  await drag(page, port(page, "for_issue", "out:issue.number"), port(page, "notify", "in:text"));
  await expect(page.getByText(/only inside that loop/)).toBeVisible();

  await drag(page, title(page, "notify"), await margin(page, "for_issue"));
  await expect(node(page, "notify")).toHaveAttribute("data-inside", "for_issue");
  await page.keyboard.press("Shift+M");
  await expect(node(page, "notify")).not.toHaveAttribute("data-inside");
  await page.keyboard.press("m");
  await pick(page, "for issue");
  await expect(node(page, "notify")).toHaveAttribute("data-inside", "for_issue");

  await page.keyboard.press("f");
  await drag(page, port(page, "for_issue", "out:issue.title"), port(page, "notify", "in:text"));
  const { steps } = await exported(page);
  expect(steps.find(({ name }) => name === "notify")!.args).toEqual({ text: "source: for_issue.output.issue.title" });
  expect(steps.map(({ id }) => id)).not.toContain("notify_text");

  await title(page, "notify").click();
  await page.keyboard.press("Shift+M");
  await expect(page.locator(".notice", { hasText: "issue" }).last()).toBeVisible();
  await expect(node(page, "notify")).toHaveAttribute("data-inside", "for_issue");
});

test("the palette adds code and frames, and a tool that is dropped on a frame lands inside it", async ({ page, mock }) => {
  await openPlan(page, mock, TRIAGE);
  await drag(page, offer(page, "list_issues"), await margin(page, "if"));
  await expect(node(page, "list_issues")).toHaveAttribute("data-inside", "if");
  await page.keyboard.press("ControlOrMeta+z");

  await offer(page, "For each").click();
  await expect(node(page, "for_entry")).toContainText("for entry in urgent");
  await drag(page, offer(page, "Code"), await margin(page, "for_entry"));
  await expect(page.getByText(/A block that calls no tool is a code node/)).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");
  await offer(page, "notify").scrollIntoViewIfNeeded();
  await drag(page, offer(page, "notify"), await margin(page, "for_entry"));
  await expect(node(page, "notify_2")).toHaveAttribute("data-inside", "for_entry");
  await page.keyboard.press("f");
  await offer(page, "Try").scrollIntoViewIfNeeded();
  await drag(page, offer(page, "Code"), await margin(page, "for_entry"));
  await expect(node(page, "code")).toHaveAttribute("data-inside", "for_entry");
  await page.keyboard.press("f");
  await drag(page, offer(page, "Try"), await onCanvas(page, 0.02, 0.7));
  await expect(node(page, "except")).toBeVisible();
  await run(page);
});
