// The whole recording in outline, and a part of it in detail.
/** @import { Span, TopicWindow, Waveform } from "../types.js" */
/** @import { Deck } from "./deck.js" */
import { get } from "../api.js";
import { colour, fill, h, onRestyle } from "../dom.js";
import { clock, label } from "../format.js";
import { keyed, problem } from "../widgets.js";
import { LEAST_TOPIC, Painter, topicColour } from "./paint.js";

/** The detail's lanes. They add up to its height in views.css. */
const LANES = /** @type {const} */ ({
  ruler: [0, 18],
  stories: [20, 24],
  wave: [48, 80],
  classes: [132, 8],
  topics: [144, 28],
});
/** In seconds. Topics take the model's time, so they are asked for in tiles, and only for a narrow view. */
const TILE = 300;
const WIDEST_WITH_TOPICS = 1900;
/** In pixels: a press that moves less is a click. */
const DRAG = 4;

/**
 * Follows presses on `canvas`, as times.
 * @param {HTMLCanvasElement} canvas @param {() => Span} view
 * @param {(time: number) => void} onClick @param {(from: number, to: number) => void} onDrag
 */
function onPress(canvas, view, onClick, onDrag) {
  /** @param {MouseEvent} event */
  const timeOf = ({ offsetX }) => view().start + (offsetX / canvas.clientWidth) * (view().end - view().start);
  /** @type {{ x: number, time: number, isDrag: boolean } | null} */
  let press = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    press = { x: event.offsetX, time: timeOf(event), isDrag: false };
  };
  canvas.onpointermove = (event) => {
    if (!press) return;
    press.isDrag ||= Math.abs(event.offsetX - press.x) > DRAG;
    if (press.isDrag) onDrag(press.time, timeOf(event));
  };
  canvas.onpointerup = () => press && !press.isDrag && onClick(press.time);
  canvas.onlostpointercapture = () => {
    press = null;
  };
  return timeOf;
}

/** Has `job` run once at a time, and once more if it was called for meanwhile. @param {() => Promise<void>} job */
function coalesced(job) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await job();
    }
    isRunning = false;
  };
}

/** @param {Deck} deck */
export function timeline(deck) {
  const overview = h("canvas", { class: "overview", role: "img", "aria-label": "The whole recording" });
  const detail = h("canvas", {
    class: "detail",
    role: "slider",
    tabindex: 0,
    "aria-label": "Position",
    "aria-valuemin": 0,
  });
  const legend = h("p", { class: "row legend faint" });
  const troubles = { outline: h("div", { class: "stack" }), topics: h("div", { class: "stack" }) };
  const whole = () => ({ start: 0, end: deck.length });
  /** @type {Map<HTMLCanvasElement, Waveform>} */
  const waves = new Map();
  /** Each with how long the recording then was. @type {Map<number, { windows: TopicWindow[], length: number }>} */
  const tiles = new Map();
  const hasTopics = () => deck.view.end - deck.view.start <= WIDEST_WITH_TOPICS;
  const tilesInView = () => {
    const [first, last] = [Math.max(0, deck.view.start - 20), deck.view.end - 0.01].map((time) =>
      Math.floor(time / TILE),
    );
    return hasTopics() ? Array.from({ length: last - first + 1 }, (_, place) => first + place) : [];
  };
  const windows = () => tilesInView().flatMap((tile) => tiles.get(tile)?.windows ?? []);

  /** What both canvases show. @param {Painter} painter @param {HTMLCanvasElement} canvas @param {import("./paint.js").Lane} lane */
  const paintSound = (painter, canvas, lane) => {
    const hits = painter.inView(deck.hits).filter((hit) => hit.mark !== "wrong");
    const wave = waves.get(canvas);
    if (wave) painter.wave(wave, lane);
    const [bad, found] = [colour("bad"), colour("hit-edge")];
    for (const [start, end] of deck.recording.gaps) painter.box({ start, end }, lane, bad, 0.25, 1);
    for (const hit of hits) painter.box(hit, lane, found, 0.7, 3);
  };
  const draw = () => {
    const small = new Painter(overview, whole());
    small.box(deck.view, small.whole, colour("accent"), 0.25, 3);
    paintSound(small, overview, [3, small.whole[1] - 6]);
    small.line(deck.time, small.whole, colour("ink"));

    const large = new Painter(detail, deck.view);
    large.ruler(LANES.ruler);
    for (const story of large.inView(deck.recording.stories ?? [])) {
      large.box(story, LANES.stories, topicColour(story.topic), 0.3);
      large.line(story.start, LANES.stories, topicColour(story.topic), 3);
      large.text(
        [story.topic && label(story.topic), story.keywords.join(", ")].filter(Boolean).join(": "),
        story,
        LANES.stories,
      );
    }
    paintSound(large, detail, LANES.wave);
    const fills = {
      speech: colour("speech"),
      music: colour("music"),
      noise: colour("noise"),
      silence: colour("silence"),
    };
    for (const it of large.inView(deck.recording.segments ?? []))
      large.box(it, LANES.classes, fills[it.class], it.repeat ? 0.4 : 1);
    large.topics(windows(), LANES.topics, deck.length);
    if (!hasTopics()) large.text("Zoom in to see topics", deck.view, LANES.topics, "faint");
    if (deck.selection) large.box(deck.selection, large.whole, colour("accent"), 0.22, 1);
    large.line(deck.time, large.whole, colour("ink"), 2);
    Object.assign(detail, {
      ariaValueMax: deck.length,
      ariaValueNow: Math.floor(deck.time),
      ariaValueText: clock(deck.time),
    });
  };
  const drawLegend = () => {
    const classes = new Set(deck.recording.segments?.map((it) => it.class));
    const topics = new Set(
      windows().flatMap((it) => it.topics.filter(({ score }) => score > LEAST_TOPIC).map(({ topic }) => topic)),
    );
    fill(
      legend,
      deck.hits.length > 0 && keyed("var(--hit-edge)", "Hit"),
      deck.recording.gaps.length > 0 && keyed("color-mix(in srgb, var(--bad) 25%, transparent)", "Not listened to"),
      classes.size > 0 && h("strong", {}, "Sound"),
      [...classes].map((name) => keyed(`var(--${name})`, label(name))),
      deck.recording.segments?.some((it) => it.repeat) &&
        keyed("color-mix(in srgb, var(--speech) 40%, transparent)", "Aired before"),
      topics.size > 0 && h("strong", {}, "Topics"),
      [...topics].map((topic) => keyed(topicColour(topic), label(topic))),
    );
  };

  /** @param {HTMLElement} place for its error @param {() => Promise<void>} job */
  const loader = (place, job) =>
    coalesced(() =>
      job()
        .then(
          () => void fill(place),
          (error) => void fill(place, problem(error)),
        )
        .then(draw),
    );
  /** @param {HTMLCanvasElement} canvas @param {() => Span} view */
  const waveLoader = (canvas, view) =>
    loader(troubles.outline, async () => {
      const { start, end } = view();
      const parts = Math.ceil(Math.min(canvas.clientWidth, 25 * (end - start)));
      if (parts > 0) waves.set(canvas, await get(deck.url("waveform", { start, end, parts }), deck.signal));
    });
  const [loadOutline, loadDetail] = [waveLoader(overview, whole), waveLoader(detail, () => deck.view)];
  const loadTopics = loader(troubles.topics, async () => {
    const isStale = (/** @type {number} */ tile) =>
      (tiles.get(tile)?.length ?? 0) < Math.min(deck.length, (tile + 1) * TILE + 30);
    for (let tile = tilesInView().find(isStale); tile != null; tile = tilesInView().find(isStale)) {
      const { length } = deck;
      const { windows } = /** @type {{ windows: TopicWindow[] }} */ (
        await get(deck.url("topics", { start: tile * TILE, end: (tile + 1) * TILE }), deck.signal)
      );
      tiles.set(tile, { windows, length });
      draw();
    }
    drawLegend();
  });
  const refresh = () => Promise.all([loadOutline(), loadDetail(), drawLegend()]).then(loadTopics);
  deck.on(["time", "view", "selection", "content"], draw);
  deck.on(["view"], () => loadDetail().then(loadTopics));
  deck.on(["content"], refresh);
  onRestyle(detail, deck.signal, refresh);

  const seek = (/** @type {number} */ time) => deck.seek(time);
  const width = () => deck.view.end - deck.view.start;
  onPress(overview, whole, seek, (_, time) => deck.show(time - width() / 2, width()));
  const timeOf = onPress(
    detail,
    () => deck.view,
    seek,
    (from, to) => deck.select(from, to),
  );
  /** Pinching arrives as the wheel with Ctrl. @param {WheelEvent} event */
  const wheel = (event) => {
    if (event.ctrlKey) deck.zoom(2 ** (Math.max(-50, Math.min(event.deltaY, 50)) / 100), timeOf(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      deck.show(deck.view.start + (event.deltaX / detail.clientWidth) * width(), width());
    else return;
    event.preventDefault();
  };
  detail.addEventListener("wheel", wheel, { passive: false });
  return [overview, detail, legend, troubles.outline, troubles.topics];
}
