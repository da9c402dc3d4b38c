// The real program, serving an archive of the synthetic recordings in demo/.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect } from "@playwright/test";

export const repository = (path) => resolve(import.meta.dirname, "../../../..", path);
export const MARKUP = "<img src=x onerror=alert(1)>";
const PROGRAM = process.env.EARMARK_PROGRAM ?? repository("target/debug/earmark");

/** A fresh folder, with an archive of its own. */
export class Desk {
  folder = mkdtempSync(join(tmpdir(), "earmark-"));
  options = { cwd: this.folder, env: { ...process.env, EARMARK_ARCHIVE: this.path("archive") } };
  servers = [];

  path(name) {
    return join(this.folder, name);
  }

  ffmpeg(input, output) {
    execFileSync("ffmpeg", ["-v", "error", "-i", repository(input), ...output.split(" ")], this.options);
  }

  run(...words) {
    return execFileSync(PROGRAM, words, { ...this.options, stdio: "pipe" }).toString();
  }

  index(name, station, time, ...flags) {
    this.run("index", name, "--station", station, "--time", time, "--timezone", "UTC", ...flags);
  }

  /** Returns its address. */
  async serve(...flags) {
    const server = spawn(PROGRAM, ["serve", "--listen", "127.0.0.1:0", ...flags], {
      ...this.options,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.servers.push(server);
    for await (const line of createInterface(server.stdout)) return line;
    throw new Error("the server did not start");
  }

  async stop() {
    await Promise.all(this.servers.splice(0).map((server) => server.kill("SIGKILL") && once(server, "exit")));
  }

  async clear() {
    await this.stop();
    rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }
}

export function stock(desk) {
  cpSync(repository("demo/stories.opus"), desk.path("evening.opus"));
  desk.index("evening.opus", "Radio One", "2021-03-01 18:00");
  cpSync(repository("demo/bulletin.opus"), desk.path(`${MARKUP}.opus`));
  desk.index(`${MARKUP}.opus`, "Radio One", "2021-03-02 07:00");
  // Its bit rate falls from the most to the least, and it has no table of places, so a player's guess is minutes out.
  const hiss = "anoisesrc=d=240:a=0.02:r=16000[hiss];[0]aresample=16000,adelay=360s[news];[hiss][news]concat=v=0:a=1";
  desk.ffmpeg("demo/bulletin.opus", `-filter_complex ${hiss} -q:a 2 -write_xing 0 long.mp3`);
  desk.index("long.mp3", "World Service", "2021-03-04 12:00");
  const whisper = ["--model", "openai/whisper-small", "--language"];
  desk.index(repository("demo/bulletin-ja.opus"), "東京放送", "2021-03-04 19:00", ...whisper, "ja");
  desk.index(
    repository("crates/earmark/tests/fixtures/synthetic-ko.opus"),
    "서울 뉴스",
    "2021-03-05 21:00",
    ...whisper,
    "ko",
  );
}

export const test = base.extend({
  stocked: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const desk = new Desk();
      stock(desk);
      await use(desk);
      await desk.clear();
    },
    { scope: "worker", timeout: 600_000 },
  ],
  // biome-ignore lint/correctness/noEmptyPattern: as above
  desk: async ({}, use) => {
    const desk = new Desk();
    await use(desk);
    await desk.clear();
  },
  /** A desk that has a copy of the stocked archive. */
  newsroom: async ({ desk, stocked }, use) => {
    cpSync(stocked.path("archive"), desk.path("archive"), { recursive: true });
    await use(desk);
  },
  /** No test may meet an error in a script, markup that runs, or a request to anywhere else. */
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    page.on(
      "request",
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:|^data:/.test(request.url()) || faults.push(request.url()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

export { expect };
