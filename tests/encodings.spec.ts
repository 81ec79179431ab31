// Files as Excel saves and opens them.

import { readFileSync } from "node:fs";

import { expect, openWorkflow, test } from "./support/index.ts";
import { addFiles, knowledge, knowledgeStatus, openKnowledge, passages, trySearch } from "./support/knowledge.ts";
import { expectAccessible, openAndRun, panel, region, status } from "./support/run.ts";

const WESTERN = Buffer.from("city;net\r\nZ\xfcrich;5 \x80\r\n", "latin1");
const FILE = { name: "sales.csv", mimeType: "text/csv", buffer: WESTERN };
const rows = (text: string, more = {}) => ({ id: "rows", name: "parse_csv", args: { text: `source: ${text}`, ...more } });

test("a file that is not UTF-8 gets a choice of encoding, and is saved for Excel", async ({ page }) => {
  const steps = [
    { name: "read_file" },
    rows("read_file.output.text"),
    { name: "to_csv", args: { list: "source: rows.output" } },
    { name: "save_file", args: { file_name: "out.csv", file_contents: "source: to_csv.output" } },
  ];
  await openAndRun(page, { planwire: 1, name: "Sales", steps });
  await panel(page).getByLabel("File", { exact: true }).setInputFiles(FILE);
  const [encoding, preview] = [panel(page).getByLabel("Encoding"), panel(page).getByLabel("Preview")];
  const use = panel(page).getByRole("button", { name: "Use this encoding" });
  await expect(preview).toHaveText("Zürich;5 €");
  await expectAccessible(page, ".run-question");
  await encoding.selectOption("windows-1251");
  await expect(preview).toHaveText("Zьrich;5 Ђ");
  await encoding.selectOption("shift_jis");
  await expect(use).toBeDisabled();
  await encoding.selectOption("windows-1252");
  const download = page.waitForEvent("download");
  await use.click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("\ufeffcity,net\nZürich,5 €\n");
});

test("steps that name the encoding read a picked file and a download unasked", async ({ page, mock }) => {
  mock.on("GET /sales", (_, response) => void response.writeHead(200, { "content-type": "text/csv" }).end(WESTERN));
  const tools = [{ name: "sales", http: { method: "GET", url: `${mock.url}sales` } }];
  const steps = [
    { name: "read_file", args: { encoding: "windows-1252" } },
    { name: "sales" },
    rows("sales.output", { encoding: "windows-1252" }),
    { name: "output_model", args: { both: "{source: rows.output[0].net} and {source: read_file.output.text}" } },
  ];
  await openAndRun(page, { planwire: 1, name: "Sales", tools, steps });
  await panel(page).getByLabel("File", { exact: true }).setInputFiles(FILE);
  await expect(status(page)).toContainText("Succeeded");
  await expect(region(page, "Result")).toContainText(/5 € and city;net.*Zürich/s);
});

test("a knowledge file gets the same choice", async ({ page }) => {
  await openWorkflow(page, { planwire: 1, name: "Sales", steps: [] });
  await openKnowledge(page);
  await addFiles(page, { "sales.csv": WESTERN, "notes.txt": "Köln is closed." });
  await expect(knowledge(page).getByLabel("Preview")).toHaveText("Zürich;5 €");
  await knowledge(page).getByRole("button", { name: "Use this encoding" }).click();
  await expect(knowledgeStatus(page)).toContainText("2 sources · 2 passages", { timeout: 60_000 });
  await expect(knowledge(page).getByLabel("Preview")).toBeHidden();
  await trySearch(page, "Zürich");
  await expect(passages(page).first()).toContainText("net: 5 €");
});
