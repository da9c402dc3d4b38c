import { readFileSync } from "node:fs";
import { expect, MARKUP, test } from "./newsroom.js";

const hitsOf = (page) => page.getByRole("list", { name: "Hits" }).getByRole("listitem");

test("a name is found, played and marked by keyboard alone", async ({ page, newsroom }) => {
  await page.goto(await newsroom.serve());
  await expect(page.getByText("to search, in 5 recordings")).toBeVisible();
  await page.keyboard.type("Zelenskyy\n");
  const hits = hitsOf(page);
  await expect(hits).toHaveCount(2);
  await expect(hits.nth(1)).toContainText(`${MARKUP}.opus at 0:11`);
  await expect(page.locator("main img")).toHaveCount(0);

  await page.keyboard.press("j");
  await page.keyboard.press("j");
  const audio = page.waitForResponse(/\/audio\?start=9\./);
  await page.keyboard.press("p");
  expect((await audio).ok()).toBe(true);
  await expect(hits.nth(1).getByRole("button", { name: /^Play/ })).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.press("w");
  await expect(hits.nth(1)).toHaveClass(/wrong/);
  await expect(page.getByText("1 hit, and 1 marked wrong, from")).toBeVisible();
  await page.reload();
  await expect(hits.nth(1).getByRole("button", { name: "Wrong" })).toHaveAttribute("aria-pressed", "true");
  await page.getByRole("link", { name: "Count" }).click();
  await expect(page.getByRole("row", { name: /Radio One/ }).getByRole("link")).toHaveText("0");
  await expect(page.getByRole("row", { name: /World Service/ }).getByRole("link")).toHaveText("1");
});

test("filters are in the link and in the export", async ({ page, newsroom }) => {
  await page.goto(`${await newsroom.serve()}#/search?q=the`);
  await expect(hitsOf(page)).toHaveCount(25);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(hitsOf(page).nth(25)).toBeVisible();
  await page.getByLabel("Station").selectOption("Radio One");
  await expect(page).toHaveURL(/station=Radio\+One/);
  await page.getByLabel("From").fill("2021-03-02");
  await expect(page).toHaveURL(/since=2021-03-02/);
  await page.reload();
  const expected = newsroom.run("search", "the", "--station", "Radio One", "--since", "2021-03-02").trim().split("\n");
  await expect(hitsOf(page)).toHaveCount(expected.length);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export CSV" }).click();
  expect(
    readFileSync(await (await download).path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(1 + expected.length);
});

test("Japanese and Korean are found, and marked as such", async ({ page, newsroom }) => {
  const address = await newsroom.serve();
  for (const [term, language] of [
    ["東京", "ja"],
    ["안녕", "ko"],
  ]) {
    await page.goto(`${address}#/search?q=${term}`);
    await expect(page.locator(`[lang=${language}] mark`).first()).toContainText(term);
  }
});

test("empty and error states say what to do next", async ({ page, newsroom }) => {
  const address = await newsroom.serve();
  const cases = [
    ["search?q=xylophone", "Try a lower least score"],
    ["search?q=the&since=2030-01-01", "Widen the dates"],
    ["search?q=(the", "bracket"],
    ["recordings/nothing", "may have been removed"],
    ["live", "earmark serve --watch"],
    ["elsewhere", "choose a view above"],
  ];
  for (const [route, advice] of cases) {
    await page.goto(`${address}#/${route}`);
    await expect(page.getByRole("main")).toContainText(advice);
  }
  await newsroom.stop();
  await page.getByRole("link", { name: "Recordings" }).click();
  await expect(page.getByRole("alert")).toContainText("does not answer");
});

test("trends compare terms and show the days that were not listened to", async ({ page, newsroom }) => {
  await page.goto(`${await newsroom.serve()}#/trends?q=president`);
  await page.getByLabel("Term 2").fill("weather");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: /weather World Service/ }).getByRole("link")).toHaveText("1");
  await expect(page.getByText("Shaded: 1 day with nothing listened to")).toBeVisible();
  const chart = page.locator(".u-over").first();
  await chart.click({ position: { x: 0.7 * (await chart.boundingBox()).width, y: 50 } });
  await expect(page).toHaveURL(/#\/search.*since=2021-03-04&until=2021-03-04/);
  await expect(hitsOf(page)).toHaveCount(2);
});
