// Builds elements. Strings only ever become text nodes.
/** @import { Child } from "./types.js" */

/** @param {Child[]} children @returns {(Node | string)[]} */
const flat = (children) => children.flatMap((child) => (Array.isArray(child) ? flat(child) : child || []));

/**
 * An element. An attribute whose value is a function, such as `onclick`, is a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...flat(children));
  return element;
}

/** @param {string} selector of something that index.html has */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} name of a colour in base.css */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** The colour of the series or topic at `place`. Neighbours are far apart in hue. @param {number} place */
export const hue = (place) => `oklch(0.64 0.13 ${(200 + place * 137.5) % 360})`;

/**
 * Calls `draw` now, and whenever `element`'s size or the colour scheme changes.
 * @param {Element} element @param {AbortSignal} signal @param {() => void} draw
 */
export function onRestyle(element, signal, draw) {
  const observer = new ResizeObserver(draw);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw, { signal });
}

/**
 * Binds keys, except while the user types or a control needs them.
 * @param {AbortSignal} signal @param {Record<string, () => unknown>} actions by `event.key`
 */
export function onKeys(signal, actions) {
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const taken = `input, select, textarea, dialog${event.key === " " ? ", button:not(.entry), summary" : ""}`;
    const isTaken = event.target instanceof Element && event.target.closest(taken);
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  };
  addEventListener("keydown", press, { signal });
}

/**
 * Does `job` now and then every so many `seconds`, while the page is in view.
 * @param {number} seconds @param {AbortSignal} signal @param {() => Promise<unknown>} job
 */
export async function every(seconds, signal, job) {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    if (isFirst || !document.hidden) await job();
    await new Promise((wake) => setTimeout(wake, 1000 * seconds));
  }
}
