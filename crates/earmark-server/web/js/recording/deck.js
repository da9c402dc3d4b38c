// The state of an open recording: where it plays, what is in view, and what is selected.
/** @import { Hit, Recording, Span } from "../types.js" */
import { recordingPath, url } from "../api.js";
import { explainFailure } from "../listening.js";

/** In seconds. */
const NARROWEST = 4;
const USUAL = 120;

/** Sends `time`, `view`, `selection` and `content` events when those change, and `seek` when the user moves. */
export class Deck extends EventTarget {
  /** @type {Hit[]} */ hits = [];
  /** @type {Span | null} */ selection = null;
  /** Where playing is to pause. @type {number | null} */ #stopAt = null;
  /** How long the recording was when the player was given it. */ #loaded = 0;
  time = 0;
  view = { start: 0, end: USUAL };
  audio = Object.assign(document.createElement("audio"), { preload: "none" });

  /** @param {Recording} recording @param {AbortSignal} signal */
  constructor(recording, signal) {
    super();
    this.recording = recording;
    this.signal = signal;
    this.show(0, USUAL);
    const { audio } = this;
    const tick = () => {
      this.#follow();
      if (!audio.paused) requestAnimationFrame(tick);
    };
    audio.onplay = tick;
    // A hidden tab gets no frames.
    audio.ontimeupdate = () => this.#follow();
    audio.onpause = () => this.tell("seek");
    audio.onended = () => this.#loaded < this.length && this.play();
    audio.onerror = () => {
      this.#loaded = 0;
      audio.pause();
      explainFailure(audio);
    };
    signal.addEventListener("abort", () => {
      audio.onpause = null;
      audio.removeAttribute("src");
      audio.load();
    });
  }

  get length() {
    return this.recording.duration;
  }

  /** @param {string} what @param {Record<string, string | number>} params */
  url(what, params = {}) {
    return url(`${recordingPath(this.recording.recording_id)}/${what}`, params);
  }

  /** @param {string} name */
  tell(name) {
    this.dispatchEvent(new Event(name));
  }

  /** @param {string[]} names @param {() => unknown} listener */
  on(names, listener) {
    for (const name of names) this.addEventListener(name, listener);
  }

  #follow() {
    if (this.audio.paused || this.audio.readyState === 0) return;
    const { start, end } = this.view;
    const wasInView = start <= this.time && this.time <= end;
    this.time = this.audio.currentTime;
    if (this.#stopAt != null && this.time >= this.#stopAt) this.audio.pause();
    if (wasInView && this.time > end) this.show(this.time, end - start);
    this.tell("time");
  }

  /** @param {number} start @param {number} width */
  show(start, width) {
    const fitted = Math.min(this.length, Math.max(NARROWEST, width));
    const first = Math.max(0, Math.min(start, this.length - fitted));
    this.view = { start: first, end: first + fitted };
    this.tell("view");
  }

  /** @param {number} factor of the view's width */
  zoom(factor, about = Math.max(this.view.start, Math.min(this.time, this.view.end))) {
    this.show(about - (about - this.view.start) * factor, (this.view.end - this.view.start) * factor);
  }

  /** @param {number} time */
  seek(time) {
    const { start, end } = this.view;
    this.time = Math.max(0, Math.min(time, this.length));
    this.#stopAt = null;
    if (!this.audio.paused) this.play();
    if (this.time < start || this.time > end) this.show(this.time - (end - start) / 2, end - start);
    this.tell("time");
    this.tell("seek");
  }

  /** @param {number | null} stopAt */
  play(stopAt = null) {
    if (this.recording.unplayable) return;
    if (this.#loaded !== this.length) {
      this.#loaded = this.length;
      this.audio.src = this.url("audio", { end: this.length });
    }
    this.#stopAt = stopAt;
    this.audio.currentTime = this.time;
    this.audio.play().catch(() => {});
  }

  /** @param {number} time @param {number | null} stopAt */
  playFrom(time, stopAt = null) {
    this.seek(time);
    this.play(stopAt);
  }

  toggle() {
    if (this.audio.paused) this.playFrom(this.time < this.length - 0.05 ? this.time : 0);
    else this.audio.pause();
  }

  /** Selects what lies between two times, in either order; or with none, nothing. @param {number[]} times */
  select(...times) {
    const [start, end] = times
      .map((time) => Math.round(100 * Math.max(0, Math.min(time, this.length))) / 100)
      .sort((a, b) => a - b);
    this.selection = start < end ? { start, end } : null;
    this.tell("selection");
  }
}
