// A hit's words and marks, wherever it is listed.
/** @import { Hit, Mark, Session } from "./types.js" */
import { recordingPath, send, url } from "./api.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { action } from "./widgets.js";

/** @param {Pick<Hit, "before" | "heard" | "after" | "language">} hit */
export const words = ({ before, heard, after, language }) =>
  h("p", { class: "words", lang: language, dir: "auto" }, before, h("mark", {}, heard), after);

/** @param {Hit} hit */
export const score = (hit) =>
  h("span", { title: "How likely this hit is to be right" }, `${Math.min(99, Math.round(100 * hit.score))}%`);

/**
 * Buttons that mark `hit`, and give `row` the class `wrong`. Pressing one again takes its mark away.
 * @param {Hit} hit @param {HTMLElement} row @param {Session} session
 */
export function marks(hit, row, session, onChange = () => {}) {
  /** @type {NonNullable<Mark>[]} */
  const kinds = ["right", "wrong"];
  const show = () => {
    row.classList.toggle("wrong", hit.mark === "wrong");
    for (const [place, button] of buttons.entries()) button.ariaPressed = String(hit.mark === kinds[place]);
  };
  /** @param {Mark} kind */
  const toggle = async (kind) => {
    const { term, start, end } = hit;
    const mark = hit.mark === kind ? null : kind;
    await send("PUT", url(`${recordingPath(hit.recording_id)}/marks`), { term, start, end, mark });
    hit.mark = mark;
    show();
    onChange();
  };
  const buttons = kinds.map((kind) =>
    action(kind === "right" ? "Right" : "Wrong", () => toggle(kind), { class: "quiet", "data-mark": kind }),
  );
  show();
  return h(
    "div",
    { class: "marks" },
    session.access === "full" ? buttons : hit.mark && h("span", { class: "tag" }, `Marked ${hit.mark}`),
  );
}

/** How many of `hits` count, and how many are marked wrong. @param {Hit[]} hits */
export function tally(hits) {
  const wrong = hits.filter((hit) => hit.mark === "wrong").length;
  return counted(hits.length - wrong, "hit") + (wrong ? `, and ${wrong} marked wrong,` : "");
}
