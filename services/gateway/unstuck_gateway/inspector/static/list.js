// The conversations, and the form that searches them.
import { slowly } from "./api.js";
import { $, arrowKeys, badge, el, link, update, when } from "./dom.js";
import { every } from "./live.js";

const FIRST = 50, MOST = 1000;
const now = { id: null, limit: FIRST, search: "" };
const form = $("search");

// The form's dates are days where the operator is, and both are included.
function asked() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  for (const [name, days] of [["since", 0], ["before", 1]]) {
    const day = new Date(`${query.get(name)}T00:00`);
    day.setDate(day.getDate() + days);
    if (query.has(name)) query.set(name, day.toISOString());
  }
  return query.toString();
}

// A search can read the whole store, so it is repeated only when asked for.
const refresh = every(1000, async (wanted) => {
  const { search, limit } = now;
  if (!wanted && (search || !$("side").checkVisibility())) return;
  const { conversations, next } = await slowly(`v1/conversations?limit=${limit}&${search}`);
  if (search !== now.search) return;
  const focused = document.activeElement.closest("#list li")?.dataset.key;
  const stop = [focused, now.id].find((id) => conversations.some((it) => it.id === id)) ?? conversations[0]?.id;
  const rows = conversations.map((it) => row(it, it.id === stop));
  // A row that is being read does not vanish because newer ones have pushed it off the page.
  if (focused && stop !== focused) rows.push(document.activeElement.closest("li").cloneNode(true));
  if (!$("list").matches(":active")) update($("list"), rows);
  const count = `${conversations.length}${next ? " or more" : ""} found`;
  const status = search ? count : conversations.length ? "" : "Conversations appear here as they arrive.";
  if ($("found").textContent !== status) $("found").textContent = status;
  $("older").hidden = !next || limit >= MOST;
});

const row = (it, isStop) =>
  el("li", { "data-key": it.id }, el(
    "a", { href: link(it.id), "aria-current": it.id === now.id, tabindex: isStop ? 0 : -1 },
    el("span.opening", { dir: "auto" }, it.opening.replace(/^\/probe\s+/, "")),
    el("span.meta", badge(it.answer ?? it.outcome ?? "pending"), el("span.id", it.author ?? it.id), when(it.updated)),
  ));

function search() {
  Object.assign(now, { search: asked(), limit: FIRST });
  $("found").textContent = now.search && "Searching…";
  $("clear").hidden = !now.search;
  refresh();
}

export function showList(id, filters) {
  now.id = id;
  for (const each of $("list").querySelectorAll("a")) each.setAttribute("aria-current", each.parentNode.dataset.key === id);
  if (!filters) return now.search || refresh();
  for (const field of form.querySelectorAll("[name]")) field.value = filters.get(field.name) ?? "";
  $("filters").open = [...filters.keys()].some((name) => name !== "q");
  search();
}

form.onsubmit = (event) => {
  event.preventDefault();
  search();
};
$("clear").onclick = () => {
  form.reset();
  form.q.focus();
  search();
};
$("older").onclick = () => {
  now.limit = Math.min(MOST, now.limit * 2);
  refresh();
};
arrowKeys($("list"), "a", ["ArrowUp", "ArrowDown"]);
