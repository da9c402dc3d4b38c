// The words, which follow the sound. It holds one page of them, however long the recording is.
/** @import { Line, Word } from "../types.js" */
/** @import { Deck } from "./deck.js" */
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { clock } from "../format.js";
import { card, load } from "../widgets.js";

/** In seconds. A page also has a margin on each side, so that its first and last words have their context. */
const PAGE = 600;
const MARGIN = 30;
/** In milliseconds. Following waits so long after the user has scrolled. */
const PATIENCE = 4000;

/** A paragraph ends at a pause of so many seconds, or at the next line once it has lasted so long. */
const PARAGRAPH = { pause: 1.5, length: 15 };

/** @param {Line[]} lines */
function paragraphs(lines) {
  /** @type {Line[]} */
  const joined = [];
  for (const { language, words } of lines) {
    const [last, { start }] = [joined.at(-1), words[0]];
    const goesOn =
      last?.language === language &&
      start - last.words[last.words.length - 1].end < PARAGRAPH.pause &&
      start - last.words[0].start < PARAGRAPH.length;
    if (goesOn) last.words.push(...words);
    else joined.push({ language, words: [...words] });
  }
  return joined;
}

/** @param {Deck} deck */
export function transcript(deck) {
  const pane = h("div", { class: "pane", tabindex: 0, role: "group", "aria-label": "Words" });
  /** @type {Map<Element, Word>} */
  let words = new Map();
  /** @type {Element | undefined} */
  let current;
  let page = -1;
  let scrolledAt = 0;

  const highlight = (mustShow = false) => {
    const next = [...words].findLast(([, word]) => word.start <= deck.time + 0.005)?.[0] ?? words.keys().next().value;
    if (next === current && !mustShow) return;
    current?.classList.remove("now");
    current = next;
    current?.classList.add("now");
    if (!(current instanceof HTMLElement) || (!mustShow && Date.now() - scrolledAt < PATIENCE)) return;
    const top = current.offsetTop - pane.scrollTop;
    if (top < 0 || top > pane.clientHeight - 50) pane.scrollTop = current.offsetTop - pane.clientHeight / 3;
  };

  /** @param {Line[]} lines @param {number} first the page's start */
  const rows = (lines, first) => {
    const hits = deck.hits.filter(
      (hit) => hit.mark !== "wrong" && hit.end > first - MARGIN && hit.start < first + PAGE + MARGIN,
    );
    words = new Map();
    /** @param {Word} word @param {number} place */
    const span = (word, place) => {
      const middle = (word.start + word.end) / 2;
      const element = h(
        "span",
        { class: hits.some((hit) => hit.start <= middle && middle <= hit.end) ? "word found" : "word" },
        word.word,
      );
      words.set(element, word);
      return [place > 0 && !word.joined && " ", element];
    };
    /** @param {string} text @param {number} time */
    const turn = (text, time) => h("button", { class: "quiet", onclick: () => deck.seek(time) }, text);
    return [
      first > 0 && turn("Earlier", first - 1),
      paragraphs(lines).map(({ language, words }) =>
        h(
          "div",
          { class: "line" },
          h(
            "button",
            { class: "quiet", tabindex: -1, onclick: () => deck.playFrom(words[0].start) },
            clock(words[0].start),
          ),
          h("p", { lang: language, dir: "auto" }, words.map(span)),
        ),
      ),
      !lines.length && h("p", { class: "faint" }, "No words were heard in this part."),
      first + PAGE < deck.length && turn("Later", first + PAGE),
    ];
  };

  let request = new AbortController();
  const show = async () => {
    page = Math.floor(Math.min(deck.time, deck.length - 0.01) / PAGE);
    request.abort();
    request = new AbortController();
    const [first, signal] = [page * PAGE, AbortSignal.any([deck.signal, request.signal])];
    await load(pane, async () => {
      const address = deck.url("transcript", { start: Math.max(0, first - MARGIN), end: first + PAGE + MARGIN });
      return rows(/** @type {{ lines: Line[] }} */ (await get(address, signal)).lines, first);
    });
    highlight(Date.now() - scrolledAt >= PATIENCE);
  };
  deck.on(["time"], () => (Math.floor(Math.min(deck.time, deck.length - 0.01) / PAGE) === page ? highlight() : show()));
  deck.on(["seek"], () => {
    scrolledAt = 0;
    highlight(true);
  });
  deck.on(["content"], show);
  for (const name of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    pane.addEventListener(
      name,
      () => {
        scrolledAt = Date.now();
      },
      { passive: true },
    );
  }
  pane.onclick = ({ target }) => {
    const word = target instanceof Element && words.get(target);
    if (word && getSelection()?.isCollapsed) deck.playFrom(word.start);
  };
  // Selecting words selects their sound.
  const select = () => {
    const selection = getSelection();
    if (!selection || selection.isCollapsed || !pane.contains(selection.anchorNode)) return;
    const range = selection.getRangeAt(0);
    const chosen = [...words].filter(([element]) => range.intersectsNode(element)).map(([, word]) => word);
    if (chosen.length) deck.select(chosen[0].start, chosen[chosen.length - 1].end);
  };
  document.addEventListener("selectionchange", select, { signal: deck.signal });
  show();
  return card("Transcript", fill(pane));
}
