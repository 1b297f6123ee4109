// Small helpers. Text only ever enters the page as text, never as markup.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setAttributes(target, values) {
  for (const [key, value] of Object.entries(values)) target.setAttribute(key, value);
}

/** Leaves an unchanged text alone, so that a screen reader does not repeat it. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Shows a notice, or hides it if there is no text. */
export function notify(target, text) {
  setText(target.querySelector("span") ?? target, text || "");
  target.hidden = !text;
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
