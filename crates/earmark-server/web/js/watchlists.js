// Lists and edits the watchlists.
/** @import { Settings, Visit, Watchlists } from "./types.js" */
import { Fault, get, send, url } from "./api.js";
import { fill, h } from "./dom.js";
import { counted } from "./format.js";
import { caution, checkbox, dialog, field, load, onSubmit, problem } from "./widgets.js";

const MOST_SHOWN = 12;
/** @type {Settings} */
const BLANK = {
  name: "",
  terms: [],
  queries: [],
  stations: [],
  min_score: null,
  cool_down: null,
  stories: null,
  to: null,
  revision: null,
};

/** What is equal for spellings of one name. @param {string} name */
const folded = (name) => name.trim().normalize("NFKC").toLowerCase();

/** @param {string} legend @param {string} name @param {string[]} all @param {string[]} chosen */
function ticks(legend, name, all, chosen) {
  const isChosen = (/** @type {string} */ value) => chosen.some((it) => folded(it) === folded(value));
  return h(
    "fieldset",
    {},
    h("legend", {}, legend),
    h(
      "div",
      { class: "row fields" },
      all.map((value) => checkbox(value, { name, value, checked: isChosen(value) })),
    ),
  );
}

/** @param {FormData} form @param {Settings} old @param {string[]} recipients @returns {Settings} */
function settingsOf(form, old, recipients) {
  const text = (/** @type {string} */ name) => String(form.get(name) ?? "").trim();
  const lines = (/** @type {string} */ name) =>
    text(name)
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const to = form.getAll("to").map(String);
  return {
    name: text("name"),
    terms: lines("terms"),
    queries: lines("queries"),
    stations: form.getAll("stations").map(String),
    min_score: text("min_score") ? Number(text("min_score")) : null,
    cool_down: text("cool_down") || null,
    stories: form.has("stories") === (old.stories ?? true) ? old.stories : form.has("stories"),
    to: !old.to && recipients.length <= 1 && to.length === recipients.length ? null : to,
    revision: old.revision,
  };
}

/** @param {Settings} old @param {Watchlists} all @param {() => void} onChange */
function edit(old, { stations, recipients }, onChange) {
  const address = url(old.name ? `watchlists/${encodeURIComponent(old.name)}` : "watchlists");
  const outcome = h("div", { class: "stack" });
  /** @param {string} method @param {Settings} [body] */
  const save = (method, body) =>
    send(method, address, body).then(
      () => box.close(),
      (error) => fill(outcome, problem(error)),
    );
  const remove = () => confirm(`Remove the watchlist “${old.name}”?`) && save("DELETE");
  const box = dialog(
    old.name ? "Edit watchlist" : "New watchlist",
    h(
      "form",
      {
        class: "stack",
        onsubmit: onSubmit((form) => save(old.name ? "PUT" : "POST", settingsOf(form, old, recipients))),
      },
      field("Name", h("input", { name: "name", value: old.name, required: true, autofocus: true })),
      field(
        "Terms, one on each line",
        h("textarea", { name: "terms", rows: 5, placeholder: "Kyiv = Kiev" }, old.terms.join("\n")),
      ),
      field(
        "Queries, one on each line",
        h("textarea", { name: "queries", rows: 2, placeholder: "ceasefire NEAR/30s talks" }, old.queries.join("\n")),
      ),
      ticks("Only these stations (with none, all)", "stations", stations, old.stations),
      recipients.length > 0 &&
        ticks("Send to", "to", recipients, old.to ?? recipients.filter(() => recipients.length === 1)),
      h(
        "div",
        { class: "row fields" },
        field(
          "Least score",
          h("input", { name: "min_score", type: "number", min: 0, max: 1, step: "any", value: old.min_score }),
        ),
        field(
          "Rest after an alert",
          h("input", { name: "cool_down", value: old.cool_down, placeholder: "5 min", size: 10 }),
        ),
        checkbox("Tell of whole stories", { name: "stories", checked: old.stories ?? true }),
      ),
      outcome,
      h(
        "div",
        { class: "row spread" },
        h("button", { class: "primary" }, "Save"),
        old.name && h("button", { type: "button", class: "bad", onclick: remove }, "Remove"),
      ),
    ),
  );
  box.addEventListener("close", onChange);
}

/** Fills `place` with the watchlists. @param {HTMLElement} place @param {Visit} visit */
export function watchlists(place, visit) {
  const canEdit = visit.session.access === "full";
  const refresh = () => watchlists(place, visit);
  load(place, async () => {
    const all = await /** @type {Promise<Watchlists>} */ (get(url("watchlists"), visit.signal)).catch((error) => {
      if (!(error instanceof Fault && error.code === "not_found")) throw error;
    });
    if (!all)
      return h("p", { class: "faint" }, "Watchlists can be seen and edited here when this server runs the watch.");
    const rows = all.watchlists.map(({ settings, files }) => {
      const terms = [...settings.terms, ...settings.queries];
      const rest = [
        terms.length > MOST_SHOWN && `${terms.length - MOST_SHOWN} more`,
        files > 0 && `${counted(files, "file")} of terms`,
      ];
      return h(
        "li",
        {},
        h(
          "div",
          { class: "row spread" },
          h("strong", {}, settings.name),
          canEdit &&
            h(
              "button",
              { class: "quiet", "aria-label": `Edit ${settings.name}`, onclick: () => edit(settings, all, refresh) },
              "Edit",
            ),
        ),
        h("p", { class: "faint" }, [...terms.slice(0, MOST_SHOWN), ...rest].filter(Boolean).join(" · ")),
      );
    });
    return [
      all.cautions.map((text) => caution(text)),
      rows.length
        ? h("ul", { class: "list" }, rows)
        : h("p", { class: "faint" }, "There are none, so no term raises an alert."),
      canEdit && h("div", {}, h("button", { onclick: () => edit(BLANK, all, refresh) }, "New watchlist")),
    ];
  });
}
