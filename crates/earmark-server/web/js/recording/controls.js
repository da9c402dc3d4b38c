// The buttons and keys that play, move and cut.
/** @import { Deck } from "./deck.js" */
import { download, get, link } from "../api.js";
import { fill, h, onKeys } from "../dom.js";
import { clock, parseClock } from "../format.js";
import { action, field, notify, options } from "../widgets.js";

/** In seconds. */
const SKIP = 5;

/** @param {string} text @param {string} name @param {string} key @param {() => unknown} onclick */
const button = (text, name, key, onclick) =>
  h("button", { "aria-label": name, title: `${name} (${key})`, onclick }, text);

/** @param {Deck} deck */
export function transport(deck) {
  const { audio } = deck;
  const toggle = () => deck.toggle();
  const [back, forward] = [-SKIP, SKIP].map((step) => () => deck.seek(deck.time + step));
  const [closer, further] = [0.5, 2].map((factor) => () => deck.zoom(factor));
  const play = h("button", {
    class: "play",
    "aria-label": "Play",
    title: "Play (space)",
    disabled: !!deck.recording.unplayable,
    onclick: toggle,
  });
  const position = h("time");
  const onchange = () => Object.assign(audio, { playbackRate: +speed.value, defaultPlaybackRate: +speed.value });
  /** @type {HTMLSelectElement} */
  const speed = h(
    "select",
    { "aria-label": "Speed", onchange },
    [0.75, 1, 1.25, 1.5, 2].map((value) => h("option", { value, selected: value === 1 }, `${value}×`)),
  );
  const show = () => {
    play.ariaPressed = String(!audio.paused);
    fill(position, `${clock(deck.time)} / ${clock(deck.length)}`);
  };
  deck.on(["time", "seek", "content"], show);
  audio.addEventListener("play", show);
  show();
  onKeys(deck.signal, {
    " ": toggle,
    p: toggle,
    ArrowLeft: back,
    ArrowRight: forward,
    "+": closer,
    "=": closer,
    "-": further,
  });
  return h(
    "div",
    { class: "row spread" },
    h(
      "div",
      { class: "row" },
      play,
      button("−5 s", "−5 s", "←", back),
      button("+5 s", "+5 s", "→", forward),
      position,
      audio,
    ),
    h("div", { class: "row" }, speed, button("−", "Zoom out", "−", further), button("+", "Zoom in", "+", closer)),
  );
}

/** @param {Deck} deck */
export function selectionBar(deck) {
  const onchange = () => {
    const times = edges.map((edge) => parseClock(edge.value));
    if (edges.some((edge, place) => edge.value && Number.isNaN(times[place])))
      notify("write a time as 1:23.5, or in seconds");
    else if (edges.every((edge) => edge.value) && times[0] < times[1]) deck.select(...times);
    enable();
  };
  const edges = ["i", "o"].map((key) =>
    h("input", { class: "time", placeholder: `or press ${key}`, autocomplete: "off", onchange }),
  );
  const kind = h(
    "select",
    { "aria-label": "Type of clip" },
    options({ "": "Usual type", mp3: "MP3", m4a: "M4A", wav: "WAV", flac: "FLAC" }, ""),
  );
  const span = () => deck.selection ?? { start: 0, end: 0 };
  const findSound = async () => {
    const { query } = /** @type {{ query: string }} */ (await get(deck.url("sound", span()), deck.signal));
    location.hash = link("search", { q: query });
  };
  const actions = [
    h("button", { onclick: () => deck.playFrom(span().start, span().end) }, "Play selection"),
    action("Search for this sound", findSound),
    action("Download clip", () => download(deck.url("clip", { ...span(), type: kind.value }))),
  ];
  const texts = () =>
    deck.selection ? [deck.selection.start, deck.selection.end].map((time) => clock(time, 2)) : ["", ""];
  // What is cut is always what the two fields say.
  const enable = () => {
    const isShown = deck.selection && texts().every((text, place) => text === edges[place].value);
    for (const it of actions) it.disabled = !isShown || !!deck.recording.unplayable;
  };
  const show = () => {
    for (const [place, text] of texts().entries()) edges[place].value = text;
    enable();
  };
  deck.on(["selection"], show);
  show();
  onKeys(deck.signal, {
    i: () => deck.select(deck.time, span().end > deck.time ? span().end : deck.time + SKIP),
    o: () => deck.select(deck.selection && span().start < deck.time ? span().start : deck.time - SKIP, deck.time),
    Escape: () => deck.select(),
  });
  return h(
    "div",
    { class: "row fields", role: "group", "aria-label": "Selection" },
    field("Select from", edges[0]),
    field("To", edges[1]),
    actions,
    kind,
  );
}
