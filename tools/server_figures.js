// Usage: node tools/server_figures.js ADDRESS TERMS screen|load [CONNECTIONS]
//        node tools/server_figures.js ADDRESS ID open
//
// Times a running `earmark serve`. TERMS is a keyword file of plain terms.
// `screen` types every fifth term in Chromium, and times from Enter until its hits are painted.
// `load` asks for each term in turn from 8 connections, or so many: once, and then again and again for 10 s.
// `open` times from a recording's link until its words and waveforms are painted, and from Play until it sounds.
import { readFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { chromium } from "@playwright/test";
import config from "../crates/earmark-server/tests/browser/playwright.config.js";

const [address, subject, job, connections = "8"] = process.argv.slice(2);
const terms = () => readFileSync(subject, "utf8").trim().split("\n");

/** @param {string} what @param {number[]} times in milliseconds */
function report(what, times) {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, most, slowest] = [0.5, 0.95, 1].map((share) =>
    sorted[Math.ceil(share * sorted.length) - 1].toFixed(0),
  );
  console.log(`${what}: of ${times.length}, median ${median} ms, 95% under ${most}, slowest ${slowest}`);
}

/** @param {string} what @param {(count: number, elapsed: number) => boolean} goesOn */
async function load(what, goesOn) {
  const [all, agent, began] = [terms(), new Agent({ keepAlive: true }), performance.now()];
  /** @type {number[]} */
  const times = [];
  let [count, errors] = [0, 0];
  const ask = async () => {
    while (goesOn(count, performance.now() - began)) {
      const [url, sent] = [
        `${address}api/search?q=${encodeURIComponent(all[count++ % all.length])}`,
        performance.now(),
      ];
      const status = await new Promise((done) =>
        get(url, { agent }, (answer) => answer.resume().on("end", () => done(answer.statusCode))),
      );
      errors += Number(status !== 200);
      times.push(performance.now() - sent);
    }
  };
  await Promise.all(Array.from({ length: Number(connections) }, ask));
  report(`${what}, ${((1000 * count) / (performance.now() - began)).toFixed(0)} a second, ${errors} errors`, times);
}

/**
 * By the page's own clock, from the last key or else from its start, until a frame in which `isDone` is painted.
 * @param {import("@playwright/test").Page} page @param {() => Promise<unknown>} act @param {string} isDone an expression
 * @returns {Promise<number>}
 */
async function timed(page, act, isDone) {
  await page.evaluate("onkeydown = (event) => { globalThis.began = event.timeStamp }");
  await act();
  return page.evaluate(`(async () => {
    for (let frames = 0; !(${isDone}); frames++) {
      if (frames > 1000) throw new Error("it never came");
      await new Promise(requestAnimationFrame);
    }
    await new Promise(requestAnimationFrame);
    return performance.now() - (globalThis.began ?? 0);
  })()`);
}

if (job === "load") {
  const { length } = terms();
  await load("Each term once", (count) => count < length);
  await load("Again", (_, elapsed) => elapsed < 10_000);
} else {
  const browser = await chromium.launch(config.use?.launchOptions);
  const [times, sounds] = /** @type {number[][]} */ ([[], []]);
  if (job === "screen") {
    const page = await browser.newPage();
    await page.goto(address);
    for (const term of terms().filter((_, place) => place % 5 === 0)) {
      await page.getByLabel("Search for").fill(term);
      const isShown = `document.title.startsWith(${JSON.stringify(term)}) && !!document.querySelector(".hit, .empty")`;
      times.push(await timed(page, () => page.keyboard.press("Enter"), isShown));
    }
  } else {
    const { duration } = await (await fetch(`${address}api/recordings/${subject}`)).json();
    for (let tenth = 0; tenth < 10; tenth++) {
      const page = await browser.newPage();
      const isShown = `document.querySelector(".word") && performance.getEntriesByType("resource").filter((it) => it.name.includes("/waveform")).length > 1`;
      times.push(
        await timed(
          page,
          () => page.goto(`${address}#/recordings/${subject}?t=${(duration * tenth) / 10 + 60}`),
          isShown,
        ),
      );
      const isPlaying = `document.querySelector("audio").readyState > 2 && !document.querySelector("audio").seeking`;
      sounds.push(await timed(page, () => page.keyboard.press("p"), isPlaying));
      await page.close();
    }
    report("Play", sounds);
  }
  report("On screen", times);
  await browser.close();
}
