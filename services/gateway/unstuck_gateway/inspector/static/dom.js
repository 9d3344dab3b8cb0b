// Everything on the page is built here, from nodes and never from markup, so text stays text.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const child of children.flat(2)) {
    if (child instanceof Node || typeof child === "string") node.append(child);
    else if (typeof child === "number") node.append(child.toLocaleString("en"));
    else if (child) for (const [name, value] of Object.entries(child)) set(node, name, value);
  }
  return node;
}

function set(node, name, value) {
  if (name.startsWith("on")) node[name] = value;
  else if (name.startsWith("--")) node.style.setProperty(name, value);
  else node.setAttribute(name, value);
}

export const $ = (id) => document.getElementById(id);
export const words = (name) => name.replaceAll("_", " ");
const LABELS = { none_shown: "none of these", shown: "line taken" };
export const badge = (name) => el(`span.badge.is-${name}`, LABELS[name] ?? words(name));
export const link = (id) => `#/c/${id}`;
export const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${+(ms / 1000).toFixed(1)} s`);

export function when(ms) {
  const date = new Date(ms);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], today ? { timeStyle: "short" } : { month: "short", day: "numeric" });
}
