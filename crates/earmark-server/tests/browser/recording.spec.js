import { execFileSync } from "node:child_process";
import { expect, test } from "./newsroom.js";

async function open(page, newsroom, name) {
  await page.goto(`${await newsroom.serve()}#/recordings`);
  await page.getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { name })).toBeVisible();
}

test("in a long VBR MP3, the sound comes when the transcript says", async ({ page, newsroom }) => {
  await open(page, newsroom, "long.mp3");
  await page.goto(`${page.url().split("?")[0]}?t=598.5`);
  await expect(page.getByText("9:58 / 10:")).toBeVisible();
  await page.getByRole("button", { name: "Play", exact: true }).click();
  const onset = await page.locator("audio").evaluate(async (audio) => {
    const context = new AudioContext();
    const [analyser, samples] = [context.createAnalyser(), new Float32Array(2048)];
    context.createMediaElementSource(audio).connect(analyser).connect(context.destination);
    while (!samples.some((sample) => Math.abs(sample) > 0.05)) {
      await new Promise((wake) => setTimeout(wake, 10));
      analyser.getFloatTimeDomainData(samples);
    }
    return audio.currentTime;
  });
  const [line] = newsroom
    .run(
      "transcript",
      newsroom.run("list", "--station", "World Service", "--format", "jsonl").match(/"recording_id":"(\w+)"/)[1],
      "--format",
      "jsonl",
    )
    .split("\n");
  expect(Math.abs(onset - JSON.parse(line).start)).toBeLessThan(1);

  await page.locator(".word", { hasText: "weather" }).click();
  await expect(page.locator(".word.now")).not.toHaveText(/^weather/);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await page.getByLabel("Find in this recording").fill("Zelenskyy");
  await page.keyboard.press("Enter");
  await expect(page.locator(".word.found")).toHaveCount(1);
  await page.getByRole("slider").focus();
  await page.keyboard.press("k");
  await expect(page.locator(".word.now.found")).toBeVisible();
  await page.getByRole("button", { name: "Wrong" }).click();
  await expect(page.locator(".word.found")).toHaveCount(0);
});

test("a story is selected and downloaded", async ({ page, newsroom }) => {
  await open(page, newsroom, "evening.opus");
  await expect(page.locator(".legend")).toContainText(/Speech.*Topics/);
  await page.getByRole("region", { name: "Stories" }).getByRole("button").nth(1).click();
  await expect(page).toHaveURL(/from=.*&to=/);
  const [from, to] = page
    .url()
    .match(/from=([\d.]+)&to=([\d.]+)/)
    .slice(1)
    .map(Number);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download clip" }).click();
  const probe = ["-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", await (await download).path()];
  expect((await download).suggestedFilename()).toMatch(/\.mp3$/);
  expect(Math.abs(Number(execFileSync("ffprobe", probe)) - (to - from))).toBeLessThan(1.5);
});

test("a span that is dragged over is searched for by its sound", async ({ page, newsroom }) => {
  await open(page, newsroom, "onerror");
  const box = await page.getByRole("slider").boundingBox();
  const length = Number(await page.getByRole("slider").getAttribute("aria-valuemax"));
  const moveTo = (time) => page.mouse.move(box.x + (box.width * time) / length, box.y + 100);
  await moveTo(13.9);
  await page.mouse.down();
  await moveTo(14.6);
  await page.mouse.up();
  await page.getByRole("button", { name: "Search for this sound" }).click();
  await expect(page.locator(".hit mark")).toHaveText(["ukraine", "ukraine"]);
});
