// Everything on the page is built here, from nodes and never from markup, so text stays text.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.classList.add(...classes);
  for (const child of children.flat(3)) {
    if (child instanceof Node || typeof child === "string") node.append(child);
    else if (typeof child === "number") node.append(child.toLocaleString("en"));
    else if (child) for (const [name, value] of Object.entries(child)) set(node, name, value);
  }
  return node;
}

function set(node, name, value) {
  if (name.startsWith("on")) node[name] = (node.handlers ??= {})[name] = value;
  else if (name.startsWith("--")) node.style.setProperty(name, value);
  else node.setAttribute(name, value);
}

// Makes a node's children look like `wanted`. Those that stay keep their focus, their scrolling and their open state.
export function update(parent, wanted) {
  const identity = (node, place) => `${node.nodeName} ${node.dataset?.key ?? place}`;
  const present = new Map([...parent.childNodes].map((node, place) => [identity(node, place), node]));
  const kept = wanted.filter(Boolean).map((node, place) => patched(present.get(identity(node, place)), node));
  const staying = new Set(kept);
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  // Moving a node takes its focus away, so the others move around it.
  const fixed = kept.find((node) => node.contains(document.activeElement));
  let next = null;
  for (const node of kept.toReversed()) {
    if (node !== fixed && (node.parentNode !== parent || node.nextSibling !== next)) parent.insertBefore(node, next);
    next = node;
  }
}

function patched(node, wanted) {
  if (!node) return wanted;
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (name === "style") node.style.cssText = wanted.style.cssText;
    else if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  for (const name in { ...node.handlers, ...wanted.handlers }) node[name] = wanted.handlers?.[name] ?? null;
  node.handlers = wanted.handlers;
  update(node, [...wanted.childNodes]);
  return node;
}

// One stop for Tab, and arrow keys within it.
export function arrowKeys(group, items, [back, forward], moved = () => {}) {
  group.onkeydown = (event) => {
    const all = [...group.querySelectorAll(items)], at = all.indexOf(document.activeElement);
    const to = { [back]: at - 1, [forward]: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || at < 0) return;
    event.preventDefault();
    const item = all.at(to % all.length);
    for (const each of all) each.tabIndex = each === item ? 0 : -1;
    item.focus();
    moved(item);
  };
}

export const $ = (id) => document.getElementById(id);
export const words = (name) => name.replaceAll("_", " ");
const LABELS = { none_shown: "none of these", shown: "line taken", reworded: "own words" };
export const badge = (name, label = LABELS[name] ?? words(name)) => el(`span.badge.is-${name}`, label);
export const link = (id) => `#/c/${id}`;
export const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${+(ms / 1000).toFixed(1)} s`);
export const card = (title, ...content) => el("section.card", el("h2", title), content);
export const freshId = () => crypto.getRandomValues(new Uint32Array(2)).reduce((id, each) => id + each.toString(36), "");

export function when(ms) {
  const date = new Date(ms), today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : { month: "short", day: "numeric" };
  const shown = date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
  return el("time", { datetime: date.toISOString(), title: date.toLocaleString() }, shown);
}
