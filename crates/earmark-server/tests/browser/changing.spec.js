import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, MARKUP, repository, test } from "./newsroom.js";

test("a recording is uploaded to an empty archive", async ({ page, desk }) => {
  await page.goto(await desk.serve());
  await page.getByRole("link", { name: "Add a recording" }).click();
  await page.getByLabel("Files").setInputFiles([repository("demo/bulletin.opus"), repository("demo/keywords.txt")]);
  await page.getByLabel("Station").fill("Radio Two");
  await page.getByLabel("Date").fill("2021-05-06");
  await page.getByRole("button", { name: "Upload" }).click();
  await expect(page.getByRole("alert")).toContainText("not a recording");
  await page.getByRole("link", { name: "bulletin.opus" }).click({ timeout: 90_000 });
  await expect(page.getByRole("main")).toContainText(/Radio Two.*2021-05-06.*president of ukraine/);
});

test("a watchlist that is edited raises alerts, which arrive and play", async ({ page, desk }) => {
  const radio = createServer((_, response) => {
    const flags = "-v error -re -stream_loop -1 -i clip.wav -f mp3 -".split(" ");
    const ffmpeg = spawn("ffmpeg", flags, { cwd: desk.folder, stdio: ["ignore", "pipe", "ignore"] });
    ffmpeg.stdout.pipe(response).on("close", () => ffmpeg.kill("SIGKILL"));
  });
  desk.ffmpeg("demo/bulletin.opus", "-ss 10.8 -t 5 clip.wav");
  await once(radio.listen(0, "127.0.0.1").unref(), "listening");
  const station = `[[station]]\nname = "Radio One" # ours\nurl = "http://127.0.0.1:${radio.address().port}/"\nlanguage = "en"\n`;
  writeFileSync(desk.path("desk.toml"), station);
  await page.goto(`${await desk.serve("--watch", "desk.toml")}#/live`);
  await expect(page.getByRole("row", { name: /Radio One/ })).toContainText("On air");

  await page.getByRole("button", { name: "New watchlist" }).click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByLabel("Queries").fill("(president");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("bracket");
  await page.getByLabel("Queries").clear();
  await page.getByLabel("Terms").fill("president");
  await page.getByRole("button", { name: "Save" }).click();
  const alert = page
    .getByRole("list", { name: "Alerts" })
    .getByRole("listitem")
    .filter({ has: page.locator("mark") })
    .last();
  await expect(alert).toContainText(MARKUP, { timeout: 90_000 });
  const audio = page.waitForResponse(/\/audio/);
  await alert.getByRole("button", { name: "Play president" }).click();
  expect((await audio).ok()).toBe(true);

  await page.getByRole("button", { name: /^Edit/ }).click();
  page.once("dialog", (question) => question.accept());
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("There are none")).toBeVisible();
  expect(readFileSync(desk.path("desk.toml"), "utf8").trim()).toBe(station.trim());
  await alert.getByRole("link", { name: "Open" }).click();
  await expect(page.locator(".word.found").first()).toHaveText("president", { timeout: 60_000 });
});

test("a shared link lets an editor read, and no more", async ({ page, browser, newsroom }) => {
  const [full, read] = ["full-token-for-the-tests", "read-token-for-the-tests"];
  await page.goto(`${await newsroom.serve("--token", full, "--read-token", read)}#/search?q=weather`);
  await page.getByLabel("Token").fill("a guess");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("not a token");
  await page.getByLabel("Token").fill(full);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Let anyone").check();

  const editor = await browser.newPage();
  await editor.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  await expect(editor.locator(".hit mark").first()).toHaveText("weather");
  expect(editor.url()).not.toContain(read);
  await expect(editor.getByRole("button", { name: "Wrong" })).toHaveCount(0);
  await editor.getByRole("link", { name: "Add" }).click();
  await expect(editor.getByText("You can only read this archive")).toBeVisible();
  await editor.getByRole("button", { name: "Sign out" }).click();
  await expect(editor.getByLabel("Token")).toBeVisible();
  await editor.close();
});
