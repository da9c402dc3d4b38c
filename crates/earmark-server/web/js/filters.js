// The form that chooses terms, stations, dates, topics and scores.
/** @import { Child, Summary, Visit } from "./types.js" */
import { get, link, url } from "./api.js";
import { fill, h } from "./dom.js";
import { checkbox, field, onSubmit, options } from "./widgets.js";

/** What chooses recordings, and what chooses hits in them. Each is a parameter of the API. */
export const CHOOSING = ["station", "since", "until"];
export const SEEKING = ["q", ...CHOOSING, "topic", "min_score", "exact", "no_repeats"];

/** Those of `params` that are in `names`, and not blank. @param {URLSearchParams} params @param {string[]} names */
export const only = (params, names) =>
  new URLSearchParams([...params].filter(([name, value]) => names.includes(name) && value.trim()));

/** Goes to `address`, or shows it afresh. @param {string} address */
export function go(address) {
  if (location.hash === address) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

/** @param {string} text @param {string} name @param {Record<string, string>} texts @param {URLSearchParams} params */
export const choice = (text, name, texts, params) =>
  field(text, h("select", { name, id: name }, options(texts, params.get(name))));

/**
 * The form, and a promise of the summary from which it gets its lists.
 * @param {string} view where it leads
 * @param {Visit} visit
 * @param {{ box?: Child, more?: Child }} parts the query's controls, if it has a query, and the view's own
 */
export function filterForm(view, { params, signal }, { box, more }) {
  const summary = /** @type {Promise<Summary>} */ (get(url("archive"), signal));
  /** @param {string} text @param {string} name @param {"stations" | "topics"} list */
  const among = (text, name, list) => {
    const chosen = params.get(name) ?? "";
    /** @param {string[]} names */
    const items = (names) =>
      [...new Set(["", ...names, chosen])].map((it) =>
        h("option", { value: it, selected: it === chosen }, it || `All ${list}`),
      );
    const select = h("select", { name, id: name }, items([]));
    summary.then(
      (it) => fill(select, items(it[list])),
      () => {},
    );
    return field(text, select);
  };
  // A link may say `7d`, which a date picker would hide.
  /** @param {string} text @param {string} name */
  const date = (text, name, value = params.get(name) ?? "") =>
    field(text, h("input", { name, id: name, value, type: /^(\d{4}-\d\d-\d\d)?$/.test(value) ? "date" : "text" }));
  /** @param {string} text @param {string} name */
  const flag = (text, name) => checkbox(text, { name, id: name, value: "true", checked: params.get(name) === "true" });
  const score = h("input", {
    name: "min_score",
    id: "min_score",
    type: "number",
    min: 0,
    max: 1,
    step: "any",
    value: params.get("min_score"),
  });
  summary.then(
    (it) => score.setAttribute("placeholder", it.min_score.toFixed(2)),
    () => {},
  );

  /** @param {FormData} values */
  const address = (values) => link(view, ...[...values].map(([name, value]) => ({ [name]: String(value).trim() })));
  const submit = () => go(address(new FormData(form)));
  // A date changes with each digit that is typed, so that waits for Enter, or for the focus to move on.
  let isTyping = false;
  const fields = h(
    "div",
    {
      class: "row fields",
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        isTyping = event.target instanceof HTMLInputElement && event.target.type === "date";
      },
      onpointerdown: () => {
        isTyping = false;
      },
      onchange: () => isTyping || setTimeout(() => form.isConnected && form.requestSubmit()),
    },
    among("Station", "station", "stations"),
    date("From", "since"),
    date("To", "until"),
    box && [among("Topic", "topic", "topics"), field("Least score", score)],
    more,
    box && [flag("Exact spelling", "exact"), flag("No repeats", "no_repeats")],
    !box && h("button", {}, "Show"),
  );
  const isOpen = !box || innerWidth >= 768 || only(params, SEEKING.slice(1)).size > 0;
  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    { class: "stack filters", role: "search", onsubmit: onSubmit(submit) },
    box,
    h("details", { open: isOpen }, h("summary", {}, "Filters"), fields),
  );
  return { form, summary };
}
