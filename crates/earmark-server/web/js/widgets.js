// Pieces that several views share.
/** @import { Child, Searched } from "./types.js" */
import { download } from "./api.js";
import { fill, h, part } from "./dom.js";
import { counted, sentence } from "./format.js";

/** @param {unknown} error */
const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** A message, with what is in backticks as code. @param {string} text */
const worded = (text) =>
  h(
    "span",
    {},
    sentence(text)
      .split("`")
      .map((piece, place) => (place % 2 ? h("code", {}, piece) : piece)),
  );

/** @param {unknown} error @param {Child} [action] */
export const problem = (error, action) =>
  h(
    "p",
    { class: "problem row spread", role: "alert" },
    worded(error instanceof Error ? error.message : String(error)),
    action,
  );

/** @param {string[]} texts */
export const caution = (...texts) =>
  h(
    "div",
    { class: "caution" },
    texts.map((text) => h("p", {}, worded(text))),
  );

/** What a search cannot vouch for. @param {Searched} searched */
export function cautions({ cautions, unread }) {
  const more = unread.length > 3 ? [`and ${counted(unread.length - 3, "more recording")} could not be read`] : [];
  return [[...unread.slice(0, 3), ...more].map((text) => problem(text)), cautions.length > 0 && caution(...cautions)];
}

/** @param {string} title @param {Child[]} advice what to do next */
export const empty = (title, ...advice) =>
  h(
    "div",
    { class: "empty stack" },
    h("h2", {}, title),
    advice.map((line) => line && h("p", {}, line)),
  );

/** Tells of a failure that has no place of its own. @param {unknown} error */
export function notify(error) {
  if (isAbort(error)) return;
  const notices = part("#notices");
  fill(notices, problem(error, h("button", { class: "quiet", onclick: () => fill(notices) }, "Close")));
}

/**
 * Fills `place` with what `make` gives, or with its error and a way to try again.
 * @param {HTMLElement} place @param {() => Promise<Child>} make
 */
export async function load(place, make) {
  const slow = setTimeout(() => fill(place, h("p", { class: "faint", role: "status" }, "Working…")), 400);
  try {
    fill(place, await make());
  } catch (error) {
    if (!isAbort(error)) fill(place, problem(error, h("button", { onclick: () => load(place, make) }, "Try again")));
  }
  clearTimeout(slow);
}

/**
 * A button that does one `job` at a time. It is never disabled, as that would take the focus from it.
 * @param {string} text @param {() => Promise<unknown>} job @param {Parameters<typeof h>[1]} attributes
 */
export function action(text, job, attributes = {}) {
  const onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    const slow = setTimeout(() => fill(button, "Working…"), 400);
    await job().catch(notify);
    clearTimeout(slow);
    fill(button, text).ariaBusy = null;
  };
  const button = h("button", { type: "button", ...attributes, onclick }, text);
  return button;
}

/**
 * A button that adds pages to `list` until there are none.
 * @param {Element} list @param {string | null} next
 * @param {(after: string) => Promise<[HTMLElement[], string | null]>} page its items, and its own `next`
 */
export function pager(list, next, page) {
  let after = next;
  const more = async () => {
    const [items, following] = await page(after ?? "");
    list.append(...items);
    /** @type {HTMLElement | null} */ (items[0]?.querySelector("button, a"))?.focus();
    after = following;
    button.hidden = !after;
  };
  const button = action("Show more", more, { hidden: !next });
  return button;
}

/** @param {string} address of a CSV file */
export const exporter = (address) =>
  action("Export CSV", async () => {
    const unread = Number((await download(address)).get("Earmark-Unread"));
    if (unread) notify(`the file is incomplete: ${counted(unread, "recording")} could not be read`);
  });

/** @param {string} text @param {HTMLElement} control */
export const field = (text, control) => h("label", {}, h("span", {}, text), control);

/** @param {string} text @param {Parameters<typeof h>[1]} attributes */
export const checkbox = (text, attributes) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), text);

/** @param {Record<string, string>} texts by value @param {string | null} chosen */
export const options = (texts, chosen) =>
  Object.entries(texts).map(([value, text]) => h("option", { value, selected: value === chosen }, text));

/** @param {Child[]} cells */
export const tableRow = (...cells) =>
  h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );

/** @param {string[]} headings @param {HTMLElement} body */
export const table = (headings, body) =>
  h(
    "div",
    { class: "scroll" },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((text) => h("th", {}, text)),
        ),
      ),
      body,
    ),
  );

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) =>
  h("section", { class: "card stack", "aria-label": title }, h("h2", {}, title), children);

/** Opens a dialog, which is gone once it is closed. @param {string} title @param {Child[]} children */
export function dialog(title, ...children) {
  const close = h("button", { class: "quiet", onclick: () => box.close() }, "Close");
  /** @type {HTMLDialogElement} */
  const box = h(
    "dialog",
    { class: "card", "aria-label": title, onclose: () => box.remove() },
    h("div", { class: "stack" }, h("div", { class: "row spread" }, h("h2", {}, title), close), children),
  );
  part("main").append(box);
  box.showModal();
  return box;
}

/** @param {string} fillColour @param {string} text */
export function keyed(fillColour, text) {
  const swatch = h("span", { class: "swatch" });
  swatch.style.background = fillColour;
  return h("span", {}, swatch, text);
}

/** @param {string} text */
export function setTitle(text) {
  document.title = `${text} · earmark`;
}

/** @param {(form: FormData) => unknown} handle */
export const onSubmit = (handle) => (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  handle(new FormData(/** @type {HTMLFormElement} */ (event.target)));
};
