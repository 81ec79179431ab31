// Random work in two tabs, then Export all and an import in a new browser. The test keeps its own account of the work.

import type { Page } from "@playwright/test";

import { button, node, title } from "./support/canvas.ts";
import { chooseFromMenu, expect, exported, nameField, openWorkflow, test, type Step } from "./support/index.ts";
import { addFiles, knowledge, knowledgeStatus, passages, trySearch } from "./support/knowledge.ts";
import { exportAll, importAll, imported, openLibrary, titles } from "./support/library.ts";
import { dialog, goOn, header, region } from "./support/run.ts";
import { codeIn, expectCode, rewrite, textField } from "./support/text.ts";

const SEEDS = 2 * Number(process.env.PLANWIRE_FUZZ ?? 1);
const FIRST_SEED = Number(process.env.PLANWIRE_FUZZ_FROM ?? 0);
const MOVES = 30;
/** More would not all be drawn in full. */
const MOST_STEPS = 4;

interface Setter {
  id: string;
  n: string;
  reads?: Setter;
  /** Unapplied: the arguments as JSON, which lack their end. */
  json?: string;
  /** Unapplied: an id that is no name. */
  typedId?: string;
}

/** What one workflow should hold. Its step `keep` stores the `n` of the first. */
interface Account {
  name: string;
  steps: Setter[];
  /** Unapplied: the word in the Text tab's last line, whose quote is not closed. */
  line?: string;
  files: Map<string, string>;
  /** The input of each run. */
  runs: string[];
  stored?: string;
}

interface World {
  page: Page;
  otherTab: Page;
  open: Account;
  accounts: Account[];
  pick<T>(choices: T[]): T;
  /** One that has not been used. */
  word(): string;
}

const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
const control = (page: Page, name: string) => inspector(page).getByLabel(name, { exact: true });
const unappliedButton = (page: Page) => page.getByRole("banner").getByRole("button", { name: /^\d+ unapplied$/ });
const lineOf = (word: string) => `${word} = set(n="${word}`;

function stepsOf({ steps }: Account): Step[] {
  const setter = ({ id, n, reads }: Setter) => ({ id, name: "set", args: { n, ...(reads && { from: `source: ${reads.id}.output.n` }) } });
  const keep = { id: "keep", name: "set_state", args: { key: "last", value: `source: ${steps[0].id}.output.n` } };
  return [keep, ...steps.map(setter)];
}

async function showPanel(page: Page, name: string): Promise<void> {
  const tab = page.getByRole("tab", { name: new RegExp(`^${name}`) });
  if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
}

async function select(page: Page, id: string): Promise<void> {
  await page.locator(".canvas").focus();
  await page.keyboard.press("f");
  await title(page, id).click();
}

async function expectWorkflow(page: Page, account: Account): Promise<void> {
  await expect(nameField(page)).toHaveValue(account.name);
  const byId = (steps: Step[]) => Object.fromEntries(steps.map(({ id, name, args }) => [id, { name, args }]));
  await expect.poll(async () => byId((await exported(page)).steps)).toEqual(byId(stepsOf(account)));
  const count = [account.line, ...account.steps.flatMap((step) => [step.json, step.typedId])].filter(Boolean).length;
  await expect(unappliedButton(page)).toHaveText(count > 0 ? [`${count} unapplied`] : []);
}

async function open(page: Page, account: Account): Promise<void> {
  await chooseFromMenu(page, new RegExp(`^${account.name}\\b`));
  await expectWorkflow(page, account);
}

/** As when the tab is hidden. Under automation every tab believes that it is in sight, and has the focus, all along. */
async function leave(page: Page): Promise<void> {
  await page.evaluate(() => window.dispatchEvent(new Event("pagehide")));
  await page.waitForFunction(() => !Object.keys(localStorage).some((key) => key.includes("parked")));
}

const MOVE: Record<string, (world: World) => Promise<void>> = {
  async "edit an argument, or mend its JSON"({ page, open, pick, word }) {
    const step = pick(open.steps);
    await select(page, step.id);
    step.n = word();
    if (step.json) await control(page, "Arguments as JSON").fill(`${step.json.replace(/"n": "\w+"/, `"n": "${step.n}"`)}}`);
    else if (await control(page, "Arguments as JSON").isVisible()) await fillJson(page, step.n);
    else await control(page, "n").fill(step.n);
    step.json = undefined;
    await expect(node(page, step.id)).toContainText(step.n);
  },
  async "break a step's JSON"({ page, open, pick }) {
    const step = pick(open.steps);
    if (step.json) return;
    await select(page, step.id);
    const field = control(page, "Arguments as JSON");
    if (!(await field.isVisible())) await button(page, "Edit Arguments as JSON").click();
    step.json = (await field.inputValue()).replace(/\s*}$/, "");
    await field.fill(step.json);
  },
  async "rename a step"({ page, open, pick, word }) {
    const step = pick(open.steps);
    await select(page, step.id);
    [step.id, step.typedId] = [word(), undefined];
    await control(page, "Step id").fill(step.id);
    await page.keyboard.press("Enter");
    await expect(node(page, step.id)).toBeAttached();
  },
  async "type an id that is refused"({ page, open, pick, word }) {
    const step = pick(open.steps);
    await select(page, step.id);
    step.typedId = `${word()} ?`;
    await control(page, "Step id").fill(step.typedId);
    await page.keyboard.press("Enter");
  },
  async "begin a line of text, or finish it"({ page, open, word }) {
    await showPanel(page, "Text");
    if (!open.line) {
      open.line = word();
      await textField(page).fill(`${(await codeIn(textField(page))).trimEnd()}\n${lineOf(open.line)}`);
    } else if (open.steps.length < MOST_STEPS) {
      await rewrite(textField(page), /="(\w+)$/, '="$1")');
      open.steps.push({ id: open.line, n: open.line });
      open.line = undefined;
      await expectWorkflow(page, open);
    }
  },
  async "rename the workflow"({ page, open, word }) {
    open.name = word();
    await nameField(page).fill(open.name);
  },
  async "add, replace or remove a file"({ page, open, pick, word }) {
    const name = pick(["a.md", "b.txt"]);
    await showPanel(page, "Knowledge");
    if (open.files.has(name) && pick([true, false, false])) {
      open.files.delete(name);
      await button(page, `Remove ${name}`).click();
      await expect(button(page, `Remove ${name}`)).toBeHidden();
    } else {
      open.files.set(name, word());
      await addFiles(page, { [name]: `Note ${open.files.get(name)}` });
      await expect(knowledgeStatus(page)).toContainText("keyword search");
    }
    await expectKnowledge(page, open);
  },
  async run({ page, open, word }) {
    await header(page, "Run").click();
    open.runs.push(word());
    await dialog(page).getByLabel("who", { exact: true }).fill(open.runs.at(-1)!);
    await goOn(page);
    open.stored = open.steps[0].n;
    await expect(region(page, "Result")).toContainText(open.stored);
    await expect.poll(() => pastRuns(page)).toBe(open.runs.length);
  },
  async reload({ page, open }) {
    await page.reload();
    await expectWorkflow(page, open);
  },
  async "show another panel"({ page, pick }) {
    await showPanel(page, pick(["Problems", "Tests", "Text"]));
  },
  async "open the other workflow"(world) {
    world.open = world.accounts.find((account) => account !== world.open)!;
    await open(world.page, world.open);
  },
  async "go to the other tab"(world) {
    await leave(world.page);
    [world.page, world.otherTab] = [world.otherTab, world.page];
    await world.page.bringToFront();
    await world.page.evaluate(() => window.dispatchEvent(new Event("focus")));
    await open(world.page, world.open);
  },
};

async function fillJson(page: Page, n: string): Promise<void> {
  const field = control(page, "Arguments as JSON");
  await field.fill(JSON.stringify({ ...JSON.parse(await field.inputValue()), n }));
}

async function pastRuns(page: Page): Promise<number> {
  await showPanel(page, "Run");
  await button(page, "History").click();
  const rows = dialog(page).getByRole("listitem");
  await rows.first().or(dialog(page).getByText("No past runs")).waitFor();
  const count = await rows.count();
  await page.keyboard.press("Escape");
  return count;
}

async function expectKnowledge(page: Page, { files }: Account): Promise<void> {
  if (files.size === 0) return expect(knowledge(page)).toContainText("No knowledge yet");
  await expect(knowledgeStatus(page)).toContainText(`${files.size} source`);
  await trySearch(page, "note");
  const words = async () => (await passages(page).locator("p").allTextContents()).sort();
  await expect.poll(words).toEqual([...files.values()].map((word) => `Note ${word}`).sort());
}

async function expectEverything(page: Page, account: Account): Promise<void> {
  await open(page, account);
  const stored = page.getByRole("region", { name: "Stored state" });
  await (account.stored ? expect(stored).toContainText(account.stored) : expect(stored).toBeHidden());
  for (const { id, json, typedId } of account.steps) {
    await select(page, id);
    await expect(control(page, "Step id")).toHaveValue(typedId ?? id);
    if (json) await expect(control(page, "Arguments as JSON")).toHaveValue(json);
  }
  await showPanel(page, "Text");
  if (account.line) await expectCode(textField(page), new RegExp(`\n${lineOf(account.line).replace("(", "\\(")}$`));
  await showPanel(page, "Knowledge");
  await expectKnowledge(page, account);
  expect(await pastRuns(page)).toBe(account.runs.length);
  await header(page, "Run").click();
  await expect(dialog(page).getByLabel("who", { exact: true })).toHaveValue(account.runs.at(-1) ?? "");
  await button(page, "Cancel").click();
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
  test(`random work is all there after a backup and a restore, with seed ${seed}`, async ({ page, context, otherPage, app }) => {
    test.setTimeout(300_000);
    let [state, words] = [Math.imul(seed + 1, 0x9e3779b1), 100];
    const pick = <T>(choices: T[]) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return choices[Math.floor((state / 2 ** 32) * choices.length)];
    };
    const word = () => `w${words++}`;
    const accounts = [word(), word()].map((name): Account => {
      const first = { id: word(), n: word() };
      return { name, steps: [first, { id: word(), n: word(), reads: first }], files: new Map(), runs: [] };
    });
    for (const account of accounts) {
      const input_schema = { type: "object", properties: { who: { type: "string" } } };
      await openWorkflow(page, { planwire: 1, name: account.name, input_schema, steps: stepsOf(account) });
    }
    await leave(page);
    const world: World = { page, otherTab: await context.newPage(), open: accounts[1], accounts, pick, word };
    await world.otherTab.goto("./");
    await page.bringToFront();

    for (let move = 1; move <= MOVES; move++) {
      const name = pick(Object.keys(MOVE));
      await test.step(`${move}: ${name}`, () => MOVE[name](world));
    }

    const file = await exportAll(world.page);
    await otherPage.setViewportSize(page.viewportSize()!);
    await otherPage.goto(app.url);
    await importAll(otherPage, file);
    await imported(otherPage).getByRole("button", { name: "Dismiss" }).click();
    await openLibrary(otherPage);
    await expect(titles(otherPage)).toHaveCount(accounts.length);
    await otherPage.keyboard.press("Escape");
    for (const account of accounts) await test.step(`restored: ${account.name}`, () => expectEverything(otherPage, account));
  });
}
