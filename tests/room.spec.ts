// Room to work on a small laptop: panels, what the canvas keeps in view, a failure's cause, and secrets.

import { readdirSync } from "node:fs";
import path from "node:path";

import type { Locator, Page } from "@playwright/test";

import { button, centre, drag, hold, node, onCanvas, pick, shifted, smallWorkflow, title, zoomPercent } from "./support/canvas.ts";
import { chooseFromMenu, example, expect, nameField, openWorkflow, ROOT, test, type Mock, type Step, type Workflow } from "./support/index.ts";
import { connectModel, planReply, scriptModel } from "./support/model-server.ts";
import { dialog, expectAccessible, goOn, header, openAndRun, panel, row, status, workflow } from "./support/run.ts";

test.use({ viewport: { width: 1280, height: 800 } });

const edge = (page: Page, name: string) => page.getByRole("separator", { name: `Resize the ${name}` });
const tab = (page: Page, name: string) => page.getByRole("tab", { name });
const side = (page: Page, name: string) => page.getByRole("complementary", { name });
const width = async (target: Locator) => (await target.boundingBox())?.width;
const height = async (target: Locator) => (await target.boundingBox())?.height;
const pull = async (page: Page, name: string, x: number, y: number) => drag(page, edge(page, name), await shifted(edge(page, name), x, y));

/** What keeps a node from being seen whole: the canvas's edge, or whatever floats over it. */
function hindrances(page: Page, id: string): Promise<string[]> {
  return node(page, id).evaluate((element) => {
    const [own, canvas] = [element, element.closest(".canvas")!].map((it) => it.getBoundingClientRect());
    const covers = [...document.querySelectorAll(".task-box, .notice, .canvas-controls, .minimap, .breadcrumb")].filter((cover) => {
      const { left, right, top, bottom } = cover.getBoundingClientRect();
      return cover.checkVisibility({ visibilityProperty: true }) && left < own.right && own.left < right && top < own.bottom && own.top < bottom;
    });
    const isCut = own.left < canvas.left || own.right > canvas.right || own.top < canvas.top || own.bottom > canvas.bottom;
    return [...covers.map((cover) => cover.className), ...(isCut ? ["edge"] : [])];
  });
}

async function expectReadable(page: Page, id: string, zoom = 60): Promise<void> {
  await expect.poll(() => hindrances(page, id)).toEqual([]);
  await expect.poll(() => zoomPercent(page)).toBeGreaterThanOrEqual(zoom);
}

/** Reads `s0`, `s1` and so on, each after the last. */
const chain = (length: number): Step[] =>
  Array.from({ length }, (_, at) => ({ id: `s${at}`, name: "read", args: at ? { n: `source: s${at - 1}.output.n` } : {} }));

function failWith(mock: Mock, route: string, code: number): void {
  mock.on(route, (_, response) => void response.writeHead(code, { "content-type": "application/json" }).end('{"error": "The warehouse is closed"}'));
}

test("panels are dragged to size, fold, reset, and are remembered", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  const [tools, inspector, dock] = [side(page, "Tools"), side(page, "Inspector"), page.getByRole("tabpanel")];
  const sizes = async () => [await width(tools), await width(inspector), await height(dock)];
  await tab(page, "Problems").click();
  await pull(page, "tools", 40, 0);
  await pull(page, "inspector", -100, 0);
  await pull(page, "bottom panel", 0, -60);
  await expect.poll(sizes).toEqual([272, 436, 332]);
  await expect(edge(page, "inspector")).toHaveAttribute("aria-valuenow", "436");
  await expectAccessible(page, ".app");

  await hold(page, edge(page, "tools"), await shifted(edge(page, "tools"), 90, 0));
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await page.reload();
  await tab(page, "Run").click();
  await expect.poll(sizes).toEqual([272, 436, 332]);

  await page.setViewportSize({ width: 920, height: 500 });
  await expect.poll(() => width(page.locator(".canvas"))).toBe(320);
  expect(await height(page.locator(".canvas"))).toBeGreaterThanOrEqual(180);
  await expect(inspector).toBeInViewport({ ratio: 0.99 });
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect.poll(sizes).toEqual([272, 436, 332]);

  await pull(page, "tools", -240, 0);
  await expect(tools).toBeHidden();
  await page.reload();
  await expect(inspector).toBeVisible();
  await expect(tools).toBeHidden();
  await button(page, "Tools panel").click();
  await edge(page, "inspector").dblclick();
  await pull(page, "bottom panel", 0, -200);
  await expect.poll(sizes).toEqual([272, 336, 200]);
  await page.keyboard.press("ControlOrMeta+k");
  await pick(page, "Reset the panels");
  await expect.poll(sizes).toEqual([232, 336, 272]);
});

test("an edge takes keys, and leaves the selection alone", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  await title(page, "a").click();
  await edge(page, "inspector").focus();
  for (const [key, size] of [["ArrowLeft", 352], ["Shift+ArrowLeft", 432], ["Home", 280], ["ArrowRight", 280], ["End", 728], ["Delete", 336]] as const) {
    await page.keyboard.press(key);
    await expect.poll(() => width(side(page, "Inspector"))).toBe(size);
    await expectReadable(page, "a");
  }
  await page.keyboard.press("Enter");
  await expect(side(page, "Inspector")).toBeHidden();
  await page.keyboard.press("Enter");
  await expect(side(page, "Inspector")).toBeVisible();
});

test.describe(() => {
  test.use({ hasTouch: true });

  test("a finger drags an edge", async ({ page }) => {
    await openWorkflow(page, smallWorkflow());
    const [from, session] = [await centre(edge(page, "tools")), await page.context().newCDPSession(page)];
    for (const by of [0, 30, 60]) {
      await session.send("Input.dispatchTouchEvent", { type: by ? "touchMove" : "touchStart", touchPoints: [{ x: from.x + by, y: from.y }] });
    }
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(() => width(side(page, "Tools"))).toBe(292);
  });
});

test("every example opens whole and large enough, and a long workflow at its start", async ({ page, mock }) => {
  for (const file of readdirSync(path.join(ROOT, "public/examples"))) {
    const opened = example(path.parse(file).name);
    await openWorkflow(page, opened);
    await expect(nameField(page)).toHaveValue(opened.name!);
    for (const { id, name } of opened.steps) await expectReadable(page, id ?? name, 50);
  }
  await openWorkflow(page, workflow(mock, chain(90)));
  await expectReadable(page, "s0");
  await expect(page.locator(".minimap")).toBeVisible();
  await button(page, "Fit to window").click();
  await expect(page.locator(".minimap")).toBeHidden();
});

test("a new agent and the rest of the graph stay in view when Chat opens", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, steps: [] });
  await side(page, "Tools").getByText("New agent").click();
  await expect(dialog(page)).toBeVisible();
  await page.keyboard.press("Escape");
  await tab(page, "Chat").click();
  await button(page, "Send messages to agent").click();
  await expect(page.locator(".chat")).toBeVisible();
  for (const id of ["input_model", "agent", "output_model"]) await expectReadable(page, id);
});

test("the selection makes way for a panel and the task box, unless the user has panned away", async ({ page }) => {
  await openWorkflow(page, smallWorkflow());
  await title(page, "output_model").click();
  const home = await centre(node(page, "output_model"));
  await tab(page, "Problems").click();
  await expectReadable(page, "output_model");
  await tab(page, "Problems").click();
  await expect.poll(() => centre(node(page, "output_model"))).toEqual(home);
  await page.getByLabel("Task", { exact: true }).fill("a line\n".repeat(8));
  await expectReadable(page, "output_model");

  const middle = await onCanvas(page, 0.5, 0.5);
  await page.mouse.move(middle.x, middle.y);
  await page.mouse.wheel(0, -2000);
  await expect.poll(() => hindrances(page, "output_model")).toEqual(["edge"]);
  const away = await centre(node(page, "output_model"));
  await pull(page, "bottom panel", 0, -300);
  await expect(edge(page, "bottom panel")).toHaveAttribute("aria-valuenow", "300");
  expect(await centre(node(page, "output_model"))).toEqual(away);
});

test("a step that is dropped by the task box, or picked in Problems, comes into plain view", async ({ page, mock }) => {
  await openWorkflow(page, workflow(mock, [...chain(30), { id: "last", name: "missing", after: ["s29"] }]));
  await drag(page, side(page, "Tools").getByText("write", { exact: true }), await onCanvas(page, 0.5, 0.89));
  await expectReadable(page, "write");
  await tab(page, "Problems").click();
  await page.getByRole("tabpanel").getByRole("button", { name: /missing/ }).first().click();
  await expectReadable(page, "last");
});

test("a failure shows its step and its cause, wherever the user then looks", async ({ page, mock }) => {
  mock.on("GET /read", () => ({ n: 1 }));
  failWith(mock, "POST /write", 500);
  await openAndRun(page, workflow(mock, [...chain(30), { name: "write", after: ["s29"] }]));
  await expect(status(page)).toContainText("Failed");
  const cause = panel(page).getByText("The server answered 500");
  await expectReadable(page, "write");
  await expect(row(page, "write")).toBeInViewport();
  await expect(cause).toBeInViewport({ ratio: 0.99 });
  await edge(page, "bottom panel").press("Home");
  await expect(cause).toBeInViewport({ ratio: 0.99 });
  await row(page, "s2").click();
  await expectReadable(page, "s2");
  await expect(cause).toBeInViewport({ ratio: 0.99 });
});

test("a run that goes on after a failure names its cause", async ({ page, mock }) => {
  failWith(mock, "POST /write", 500);
  await openAndRun(page, workflow(mock, [{ name: "write", on_error: "continue" }]));
  await expect(panel(page).getByText("write: The server answered 500")).toBeInViewport({ ratio: 0.99 });
});

async function runWithTwoSecrets(page: Page, mock: Mock, code: number): Promise<void> {
  mock.on("GET /read", () => ({ n: 1 }));
  failWith(mock, "POST /write", code);
  const tools = [
    { name: "read", http: { method: "GET", url: `${mock.url}read?key={secret:K}` } },
    { name: "write", http: { method: "POST", url: `${mock.url}write`, headers: { Authorization: "Bearer {secret:TOKEN}" } } },
  ];
  await openWorkflow(page, { planwire: 1, tools, steps: [{ name: "read" }, { name: "write", after: ["read"] }] } satisfies Workflow);
  await header(page, "Run").click();
  const sent = `Sent only to ${new URL(mock.url).origin}`;
  await expect(dialog(page).getByLabel("Secret K")).toHaveAccessibleName(`Secret K ${sent}, in the query parameter key.`);
  await expect(dialog(page)).toContainText(`${sent}, in the header Authorization after Bearer.`);
  await dialog(page).getByLabel("Secret K").fill("first-value");
  await dialog(page).getByLabel("Secret TOKEN").fill("second-value");
  await goOn(page);
  await expect(panel(page).getByText(`The server answered ${code}`)).toBeInViewport({ ratio: 0.99 });
}

test("secrets that are given are folded, and unfolding them leaves the cause in view", async ({ page, mock }) => {
  await runWithTwoSecrets(page, mock, 500);
  await expect(button(page, "2 secrets given")).toBeVisible();
  await expect(panel(page).getByLabel(/^Secret /)).toHaveCount(0);
  await button(page, "2 secrets given").click();
  await panel(page).getByLabel("Secret K").fill("third-value");
  await expect(panel(page).getByText("The server answered 500")).toBeInViewport({ ratio: 0.99 });
  await expectAccessible(page, ".dock-panel");
  await chooseFromMenu(page, "Secrets…");
  await expect(dialog(page).getByRole("listitem")).toContainText(["query parameter key", "header Authorization"]);
});

test("only the secret that was refused is asked for again, also after a reload", async ({ page, mock }) => {
  await runWithTwoSecrets(page, mock, 401);
  await expect(panel(page).getByLabel(/^Secret /)).toHaveAccessibleName(/^Secret TOKEN refused/);
  await page.reload();
  await expect(button(page, "1 secret given")).toBeVisible();
  await expect(panel(page).getByText("The server answered 401")).toBeInViewport({ ratio: 0.99 });
  mock.on("POST /write", () => ({}));
  await panel(page).getByLabel("Secret TOKEN").fill("third-value");
  await panel(page).getByRole("button", { name: "Resume", exact: true }).click();
  await expect(status(page)).toContainText("Succeeded");
  expect(mock.requests.at(-1)?.headers.authorization).toBe("Bearer third-value");
});

test("a proposal tells a condition and a retry in words", async ({ page, mock }) => {
  const steps = (more: object): Step[] => [{ id: "a", name: "read" }, { id: "b", name: "write", ...more }];
  const when = (op: string) => ({ left: "source: a.output.n", op, right: 5 });
  await openWorkflow(page, workflow(mock, steps({ when: when(">") })));
  scriptModel(mock, planReply(steps({ when: when("<="), retry: { attempts: 3 } })));
  await connectModel(page, mock.url);
  await page.getByLabel("Task", { exact: true }).fill("Write for small numbers, and try again");
  await button(page, "Change").click();
  const change = dialog(page).getByRole("listitem");
  await expect(change).toContainText("Now runs only when a.output.n is at most 5. Before, it ran only when a.output.n is more than 5.");
  await expect(change).toContainText("Now runs with up to 3 tries");
  await expect(change).not.toContainText("{");
});
