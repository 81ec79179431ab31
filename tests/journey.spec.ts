// The main job from a first visit: plan, edit, run and share.

import { button, drag, node, onCanvas, port, title } from "./support/canvas.ts";
import { expect, exported, shareLink, test } from "./support/index.ts";
import { connectModel, planTask, PROVIDERS, scriptModel } from "./support/model-server.ts";

const TASK = "Query the database for birds and get the weather for Berlin, then send an email there";
const CALLS = `query_database = query_database(topic="birds")
get_weather = get_weather(city="Berlin")
send_report_email(city="Berlin", information=[{"title": "Birds", "content": query_database.info}, {"title": "Weather", "content": get_weather.condition}])`;
const STEPS = ["query_database", "get_weather", "send_report_email"];

for (const provider of PROVIDERS) {
  test(`${provider}: a newcomer plans, rewires, edits, runs and shares`, async ({ page, otherPage, mock }) => {
    const model = scriptModel(mock, { text: CALLS });
    await page.goto("./");
    await expect(page.locator("[data-tool=get_weather]")).toBeVisible();
    await connectModel(page, mock.url, provider);
    await planTask(page, TASK);
    for (const name of STEPS) await expect(node(page, name)).toBeInViewport({ ratio: 0.99 });
    expect(model.chats).toHaveLength(1);

    await drag(page, port(page, "get_weather", "out:temperature"), port(page, "send_report_email", "in:information[1].content"));
    await title(page, "send_report_email").click();
    await page.getByRole("complementary", { name: "Inspector" }).getByLabel("city", { exact: true }).fill(provider);
    await expect(node(page, "send_report_email")).toContainText(`“${provider}”`);

    await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).click();
    for (const name of STEPS) await expect(node(page, name)).toHaveAttribute("data-state", "done");
    await expect(page.getByRole("complementary", { name: "Inspector" })).toContainText("samples/email");
    const { emails } = await (await page.request.get("samples/outbox")).json();
    expect(emails.at(-1)).toMatchObject({
      city: provider,
      information: [{ content: expect.stringMatching(/bird/i) }, { content: "21.5" }],
    });

    await otherPage.goto(await shareLink(page));
    await expect(node(otherPage, "send_report_email")).toContainText(`“${provider}”`);
    expect(await exported(otherPage)).toEqual(await exported(page));
  });
}

test("a tool written in the form is dragged in, wired to a new input and output, and run", async ({ page, mock }) => {
  mock.on("GET /tides/S%C3%A3o%20Lu%C3%ADs", () => ({ height: 4.5 }));
  await page.goto("./");
  await button(page, "Add an HTTP tool").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).fill("get_weather");
  await form.getByLabel("URL").fill(`${mock.url}tides/{port}`);
  await button(page, "Add result field").click();
  await expect(form.getByLabel("Argument name")).toHaveValue("port");
  await form.getByLabel("Result field name").fill("height");
  await form.getByLabel("Result field type").selectOption("number");
  await button(page, "Add tool").click();
  await expect(form.getByRole("alert")).toContainText("There is a tool get_weather already");
  await form.getByLabel("Name", { exact: true }).fill("get_tide");
  await button(page, "Add tool").click();

  await drag(page, page.locator("[data-tool=get_tide]"), await onCanvas(page, 0.4, 0.2));
  await drag(page, port(page, "input_model", "out:new input"), port(page, "get_tide", "in:port"));
  await drag(page, port(page, "get_tide", "out:height"), port(page, "output_model", "in:new output"));
  await page.getByRole("banner").getByRole("button", { name: "Run", exact: true }).click();
  await form.getByLabel("port", { exact: true }).fill("São Luís");
  await form.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("tabpanel", { name: "Run" })).toContainText(/height.*4\.5/s);
});
