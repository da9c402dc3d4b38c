// Hits in context.
/** @import { Hit, HitPage, Summary, Visit } from "../types.js" */
import { get, link, recordingPath, url } from "../api.js";
import { fill, h, onKeys } from "../dom.js";
import { choice, filterForm, only, SEEKING } from "../filters.js";
import { aired, clock, counted, fileName, length } from "../format.js";
import { marks, score, tally, words } from "../hits.js";
import { playButtons } from "../listening.js";
import { cautions, empty, exporter, load, pager, setTitle } from "../widgets.js";

const ORDERS = { "": "Newest first", time: "Oldest first", score: "Surest first" };

/** @param {Summary} summary */
function welcome({ recordings, hours }) {
  if (!recordings) {
    return empty("The archive is empty", [
      h("a", { href: link("add") }, "Add a recording"),
      ", or run ",
      h("code", {}, "earmark index FOLDER"),
      " on the server.",
    ]);
  }
  return empty(
    `${length(3600 * hours)} to search, in ${counted(recordings, "recording")}`,
    "Type a name or a phrase. It is found by its sound too, however the recogniser spelt it.",
    ["Join terms with AND, OR or NOT, or ask for ", h("code", {}, "ceasefire NEAR/30s talks"), "."],
  );
}

/** @param {HTMLElement} list @param {AbortSignal} signal */
function bindKeys(list, signal) {
  const current = () => document.activeElement?.closest(".hit");
  /** @param {Element | null | undefined} row @param {string} selector */
  const within = (row, selector) => /** @type {HTMLElement | null | undefined} */ (row?.querySelector(selector));
  /** @param {string} selector */
  const press = (selector) => () => {
    const row = current() ?? list.firstElementChild;
    within(row, ".play")?.focus();
    within(row, selector)?.click();
  };
  /** @param {string} kind */
  const mark = (kind) => () => within(current(), `[data-mark=${kind}]`)?.click();
  onKeys(signal, {
    j: () => within(current() ? current()?.nextElementSibling : list.firstElementChild, ".play")?.focus(),
    k: () => within(current()?.previousElementSibling, ".play")?.focus(),
    p: press(".play"),
    o: press("a"),
    r: mark("right"),
    w: mark("wrong"),
  });
}

/** @param {Visit} visit */
export function search(visit) {
  const { root, params, session, signal } = visit;
  const query = params.get("q")?.trim() ?? "";
  const asked = only(params, [...SEEKING, "order"]);
  const box = h(
    "div",
    { class: "query" },
    h("input", {
      type: "search",
      name: "q",
      id: "q",
      value: query,
      autofocus: !query,
      "aria-label": "Search for",
      placeholder: "A name or a phrase",
      autocomplete: "off",
    }),
    h("button", { class: "primary", id: "go" }, "Search"),
  );
  const { form, summary } = filterForm("search", visit, { box, more: choice("Order", "order", ORDERS, params) });
  const results = h("div", { class: "stack" });
  const list = h("ol", { class: "card list", "aria-label": "Hits" });
  const playButton = playButtons(signal);
  setTitle(query || "Search");
  fill(root, h("h1", { class: "unseen" }, "Search"), form, results);
  bindKeys(list, signal);
  let recount = () => {};

  /** @param {Hit} hit */
  const row = (hit) => {
    const href = link(recordingPath(hit.recording_id), only(params, ["q", "min_score", "exact"]), { t: hit.start });
    const item = h("li", { class: "hit" });
    return fill(
      item,
      playButton(hit.recording_id, hit, hit.heard),
      h(
        "div",
        {},
        words(hit),
        h(
          "p",
          { class: "row about faint" },
          hit.station && h("strong", {}, hit.station),
          h("time", { title: hit.time }, aired(hit)),
          score(hit),
          h("a", { href }, `${fileName(hit)} at ${clock(hit.start)}`),
          hit.repeat && h("span", { class: "tag" }, "Aired before"),
        ),
      ),
      marks(hit, item, session, () => recount()),
    );
  };
  /** @param {string} [after] @returns {Promise<HitPage>} */
  const page = (after) => get(url("search", asked, { with_wrong: true, after }), signal);

  load(results, async () => {
    if (!query) return welcome(await summary);
    const { hits, next, searched } = await page();
    const scope = `${length(3600 * searched.hours)} in ${counted(searched.recordings, "recording")}`;
    const notes = h("div", { class: "stack" }, cautions(searched));
    if (!searched.recordings) {
      const isEmpty = !(await summary).recordings;
      return [
        notes,
        isEmpty
          ? welcome(await summary)
          : empty("Nothing was searched", "No recording fits these filters. Widen the dates, or choose all stations."),
      ];
    }
    if (!hits.length)
      return [
        notes,
        empty("No hits", `Searched ${scope}.`, "Try a lower least score, another spelling, or fewer filters."),
      ];
    const more = pager(list, next, async (after) => {
      const { hits, next, searched } = await page(after);
      if (searched.unread.length) fill(notes, cautions(searched));
      return [hits.map(row), next];
    });
    const status = h("p", { class: "faint", role: "status" });
    recount = () => fill(status, `${next ? "Hits" : tally(hits)} from ${scope}`);
    recount();
    const keys = [
      ["j", "k", " move"],
      ["p", " play"],
      ["o", " open"],
      ["r", "w", " mark right, wrong"],
    ];
    return [
      notes,
      h(
        "div",
        { class: "row spread" },
        status,
        h(
          "div",
          { class: "row" },
          h("a", { class: "button", href: link("trends", only(params, SEEKING)) }, "Count"),
          exporter(url("search.csv", asked)),
        ),
      ),
      fill(list, hits.map(row)),
      h(
        "div",
        { class: "row spread" },
        more,
        h(
          "p",
          { class: "faint row keys" },
          keys.map((it) =>
            h(
              "span",
              {},
              it.map((key) => (key.length === 1 ? h("kbd", {}, key) : key)),
            ),
          ),
        ),
      ),
    ];
  });
}
