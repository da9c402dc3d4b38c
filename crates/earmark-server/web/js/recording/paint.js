// Draws the lanes of the timeline. Sizes are in CSS pixels.
/** @import { Span, TopicWindow, Waveform } from "../types.js" */
import { colour, hue } from "../dom.js";
import { clock } from "../format.js";

/** @typedef {readonly [top: number, height: number]} Lane */

const TICKS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];
/** A window lasts 30 s and the next starts 10 s later, so each is drawn over its middle third. */
const STEP = 10;
/** A topic with no higher score is not shown. */
export const LEAST_TOPIC = 0.15;

/** @type {string[]} */
const topics = [];

/** @param {string | null} topic */
export function topicColour(topic) {
  if (!topic) return colour("wave");
  // The first hue is too like that of speech.
  return hue(topics.includes(topic) ? topics.indexOf(topic) + 1 : topics.push(topic));
}

export class Painter {
  /** Clears `canvas`, to show `view` across it. @param {HTMLCanvasElement} canvas @param {Span} view */
  constructor(canvas, view) {
    this.view = view;
    this.width = canvas.clientWidth;
    /** @type {Lane} */
    this.whole = [0, canvas.clientHeight];
    canvas.width = this.width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "12px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.view.start) / (this.view.end - this.view.start)) * this.width;
  }

  /** @template {Span} S @param {S[]} spans */
  inView(spans) {
    return spans.filter(({ start, end }) => end >= this.view.start && start <= this.view.end);
  }

  /** @param {Span} span @param {Lane} lane @param {string} fill */
  box({ start, end }, [top, height], fill, opacity = 1, narrowest = 0) {
    Object.assign(this.pen, { fillStyle: fill, globalAlpha: opacity });
    const left = Math.round(this.x(start));
    this.pen.fillRect(left, top, Math.max(narrowest, Math.round(this.x(end)) - left), height);
    this.pen.globalAlpha = 1;
  }

  /** Writes as much of `text` as fits in `span`. @param {string} text @param {Span} span @param {Lane} lane */
  text(text, { start, end }, [top, height], ink = "ink") {
    const left = Math.max(0, this.x(start)) + 6;
    const room = Math.min(this.width, this.x(end)) - left - 2;
    if (room < 24) return;
    const clip = new Path2D();
    clip.rect(left, top, room, height);
    this.pen.save();
    this.pen.clip(clip);
    this.pen.fillStyle = colour(ink);
    this.pen.fillText(text, left, top + height / 2 + 1);
    this.pen.restore();
  }

  /** @param {number} time @param {Lane} lane @param {string} fill */
  line(time, lane, fill, width = 1) {
    this.box({ start: time, end: time }, lane, fill, 1, width);
  }

  /** @param {Lane} lane */
  ruler(lane) {
    const step = TICKS.find((it) => this.x(this.view.start + it) >= 80) ?? 864_000;
    for (let time = Math.ceil(this.view.start / step) * step; time < this.view.end; time += step) {
      this.line(time, lane, colour("rule"));
      this.text(clock(time, step < 1 ? 1 : 0), { start: time, end: time + step }, lane, "faint");
    }
  }

  /** @param {Waveform} waveform @param {Lane} lane */
  wave({ start, end, peaks }, [top, height]) {
    const [left, step] = [this.x(start), (this.x(end) - this.x(start)) / peaks.length];
    // Quiet recordings are raised, though not so far that hiss fills the lane.
    const scale = height / peaks.reduce((most, peak) => Math.max(most, peak), 100);
    const path = new Path2D();
    for (const [place, peak] of peaks.entries()) {
      const size = Math.max(1, peak * scale);
      path.rect(left + place * step, top + (height - size) / 2, step, size);
    }
    this.pen.fillStyle = colour("wave");
    this.pen.fill(path);
  }

  /** Stacks each window's scores. @param {TopicWindow[]} windows @param {Lane} lane @param {number} length of the recording */
  topics(windows, [top, height], length) {
    for (const { start, end, topics } of windows) {
      const span = { start: start && start + STEP, end: end < length - STEP ? start + 2 * STEP : length };
      this.box(span, [top, height], colour("card"));
      let floor = top + height;
      for (const { topic, score } of topics.filter((it) => it.score > LEAST_TOPIC)) {
        floor -= score * height;
        this.box(span, [floor, score * height], topicColour(topic), 0.65);
      }
    }
  }
}
