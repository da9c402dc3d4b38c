// Shows the view that the address names. All of a view's state is in its address, so any view can be shared.
/** @import { Session, Visit } from "./types.js" */
import { fill, h, onKeys, part } from "./dom.js";
import { KEY, resume, signInForm, tools } from "./session.js";
import { add } from "./views/add.js";
import { live } from "./views/live.js";
import { recording } from "./views/recording.js";
import { recordings } from "./views/recordings.js";
import { search } from "./views/search.js";
import { trends } from "./views/trends.js";
import { empty, problem, setTitle } from "./widgets.js";

/** @type {Map<string, (visit: Visit) => unknown>} */
const VIEWS = new Map(Object.entries({ search, trends, recordings, live, add }));
const root = part("main");
/** @type {Session | null} */
let session = null;
let visit = new AbortController();

function leave() {
  visit.abort();
  visit = new AbortController();
  fill(part("#notices"));
  fill(root);
  return visit.signal;
}

function askToSignIn() {
  session = null;
  leave();
  setTitle("Sign in");
  fill(part("#tools"));
  fill(root, signInForm());
}

async function show() {
  // A filter keeps the focus. A query gives it up, so that keys act on the hits.
  const focused = document.activeElement?.matches("[type=search]") ? "" : document.activeElement?.id;
  const signal = leave();
  const address = new URL(location.hash.replace(/^#\/*/, "/"), "page://earmark");
  const [name, id = ""] = address.pathname.split("/").slice(1);
  const params = address.searchParams;
  const token = params.get(KEY);
  if (token) {
    params.delete(KEY);
    history.replaceState(null, "", `#${address.pathname}${address.search}`);
  }
  if (token || !session) session = await resume(token);
  if (signal.aborted) return;
  if (!session) return askToSignIn();
  addEventListener("signedout", askToSignIn, { signal });
  fill(part("#tools"), tools(session));
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#/${name || "search"}` ? "page" : null;
  }
  onKeys(signal, { "/": () => /** @type {HTMLInputElement | null} */ (document.getElementById("q"))?.select() });
  // The box may have the focus already.
  root.onkeydown = (event) =>
    !(event.key === "/" && event.target instanceof HTMLInputElement && event.target.id === "q" && !event.target.value);
  const view = name === "recordings" && id ? recording : VIEWS.get(name || "search");
  if (view) view({ root, id: decodeURIComponent(id), params, session, signal });
  else fill(root, empty("There is no such view", "Check that the link is whole, or choose a view above."));
  (document.getElementById(focused ?? "") ?? root.querySelector("[autofocus]") ?? root).focus({ preventScroll: true });
}

const route = () => show().catch((error) => fill(root, problem(error, h("button", { onclick: route }, "Try again"))));
addEventListener("hashchange", route);
route();
