// Signing in and out, and sharing links.
/** @import { Session } from "./types.js" */
import { Fault, get, request, url } from "./api.js";
import { fill, h } from "./dom.js";
import { action, checkbox, dialog, field, onSubmit, problem } from "./widgets.js";

/** A link's parameter that holds the read-only token. It is in the fragment, so it reaches no log. */
export const KEY = "key";

/** @param {string} token @returns {Promise<Session>} */
async function signIn(token) {
  const headers = { Authorization: `Bearer ${token.replace(/[^!-~]/g, "?")}` };
  return (await request(url("session"), { method: "POST", headers })).json();
}

/** This browser's session, if it has one or `token` gives it one. @param {string | null} token */
export async function resume(token) {
  if (token) await signIn(token).catch(() => {});
  try {
    return /** @type {Session} */ (await get(url("session")));
  } catch (error) {
    if (error instanceof Fault && error.code === "needs_token") return null;
    throw error;
  }
}

export function signInForm() {
  const outcome = h("div", { class: "stack" });
  /** @param {FormData} form */
  const submit = (form) =>
    signIn(String(form.get("token")).trim()).then(
      () => location.reload(),
      (error) => fill(outcome, problem(error)),
    );
  return h(
    "form",
    { class: "card stack narrow", onsubmit: onSubmit(submit) },
    h("h1", {}, "Sign in"),
    h("p", {}, "This archive needs a token. Ask whoever runs it for one, or for a link that holds one."),
    field(
      "Token",
      h("input", {
        name: "token",
        type: "password",
        autocomplete: "current-password",
        required: true,
        autofocus: true,
      }),
    ),
    outcome,
    h("div", {}, h("button", { class: "primary" }, "Sign in")),
  );
}

/** @param {Session} session */
function share({ read_token }) {
  /** @type {HTMLInputElement} */
  const address = h("input", {
    readonly: true,
    autofocus: true,
    value: location.href,
    onfocus: () => address.select(),
  });
  /** @param {Event & { target: HTMLInputElement }} event */
  const onchange = ({ target }) => {
    const route = location.hash || "#/search";
    const key = `${route.includes("?") ? "&" : "?"}${KEY}=${encodeURIComponent(read_token ?? "")}`;
    address.value = new URL(route + (target.checked ? key : ""), location.href).href;
  };
  // The clipboard's own interface is missing from pages that come by plain HTTP.
  const copy = () => {
    address.select();
    if (document.execCommand("copy")) box.close();
  };
  const box = dialog(
    "Share this view",
    field("Link", address),
    read_token && checkbox("Let anyone who has this link search and play the whole archive", { onchange }),
    h("div", {}, h("button", { class: "primary", onclick: copy }, "Copy link")),
  );
}

/** @param {Session} session */
export function tools(session) {
  const signOut = () => request(url("session"), { method: "DELETE" }).then(() => location.reload());
  return [
    session.access === "read" && h("span", { class: "tag" }, "Read-only"),
    h("button", { class: "quiet", onclick: () => share(session) }, "Share"),
    session.guarded && action("Sign out", signOut, { class: "quiet" }),
  ];
}
