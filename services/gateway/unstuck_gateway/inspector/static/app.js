import { api, changes } from "./api.js";
import { $, badge, el, link, when } from "./dom.js";
import { overview } from "./overview.js";
import { PANELS } from "./panels.js";
import { turnItem } from "./thread.js";

// Only a conversation that began here can be written to here: anywhere else it would speak for someone.
const OURS = "try-";
const now = { view: "", id: null, thread: null, turn: null, tab: "Workspace", limit: 50, unsent: null, explain };
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const fresh = () => crypto.getRandomValues(new Uint32Array(2)).reduce((id, each) => id + each.toString(36), "");

function report(error) {
  const locked = error.status === 401;
  if (locked) {
    [$("key").hidden, $("desk").hidden, $("overview").hidden] = [false, true, true];
    $("live").textContent = "Locked";
  }
  $("problem").hidden = locked && !sessionStorage.getItem("token");
  $("problem").textContent = locked ? "That token is not one of this server's." : error.status ? error.message : "The server cannot be reached.";
}

// At most one run at a time, and one more if it was asked for meanwhile.
function coalesced(work, restMs) {
  let running = false, again = false;
  return async () => {
    again = true;
    if (running) return;
    for (running = true; again; await pause(restMs)) {
      again = false;
      await work().catch(report);
    }
    running = false;
  };
}

const showList = coalesced(async () => {
  const { conversations, next } = await api(`v1/conversations?limit=${now.limit}`);
  const item = (it) =>
    el("li", el(
      "a", { href: link(it.id), "aria-current": it.id === now.id },
      el("span.opening", it.opening.replace(/^\/probe\s+/, "")),
      el("span.meta", badge(it.outcome ?? "pending"), el("span.id", it.id), el("time", when(it.updated))),
    ));
  const items = conversations.length ? conversations.map(item) : [el("li.quiet.none", "Conversations appear here as they arrive.")];
  // Replacing the list between a press and its release would swallow the click.
  while ($("list").matches(":active")) await pause(50);
  $("list").replaceChildren(...items);
  $("older").hidden = !next || now.limit >= 1000;
}, 300);

const showThread = coalesced(async () => {
  const { id } = now, scroll = $("scroll");
  if (!id) return;
  const thread = await api(`inspector/conversations/${id}`).catch((error) => {
    if (id === now.id && error.status === 404) clear();
    throw error;
  });
  if (id !== now.id) return;
  const atEnd = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 80;
  now.thread = thread;
  $("thread").replaceChildren(...thread.turns.map((turn) => turnItem(turn, thread.readings, explain)));
  if (atEnd) scroll.scrollTop = scroll.scrollHeight;
  showPanel();
}, 50);

const showPanel = coalesced(async () => {
  const { id, tab } = now;
  const pick = (name) => () => { now.tab = name; showPanel(); };
  if (!$("tabs").children.length) {
    $("tabs").append(...Object.keys(PANELS).map((name) => el("button", { role: "tab", onclick: pick(name) }, name)));
  }
  for (const button of $("tabs").children) button.setAttribute("aria-selected", button.textContent === tab);
  const content = now.thread ? await PANELS[tab](now) : [];
  if (id === now.id) $("panel").replaceChildren(...content);
}, 50);

const showOverview = coalesced(async () => {
  if (now.view === "overview") $("overview").replaceChildren(...(await overview()));
}, 3000);

function explain(turn) {
  Object.assign(now, { turn, tab: "Explanation" });
  showPanel();
  $("details").scrollIntoView({ block: "nearest" });
}

function clear() {
  Object.assign(now, { thread: null, turn: null });
  $("thread").replaceChildren();
  $("panel").replaceChildren();
}

function route() {
  const [, view, id] = location.hash.match(/^#\/(list|overview|c)(?:\/([\w.:-]+))?$/) ?? [, "new"];
  if (!$("key").hidden) return;
  Object.assign(now, { view, id: id ?? null });
  clear();
  document.body.dataset.view = view;
  $("title").textContent = id ?? "";
  [$("desk").hidden, $("overview").hidden] = [view === "overview", view !== "overview"];
  [$("welcome").hidden, $("details").hidden, $("problem").hidden] = [Boolean(id), !id, true];
  $("composer").hidden = Boolean(id) && !id.startsWith(OURS);
  $("to-overview").setAttribute("aria-current", view === "overview");
  $("to-list").setAttribute("aria-current", view !== "overview");
  for (const show of [showList, showThread, showOverview]) show();
}

async function send(event) {
  event.preventDefault();
  const typed = $("text").value.trim();
  if (!typed) return;
  // A message that is sent again after a fault keeps its ids, and so is stored once.
  if (now.unsent?.typed !== typed) now.unsent = { typed, id: fresh(), opens: OURS + fresh() };
  const id = now.id ?? now.unsent.opens, text = now.id || typed.startsWith("/") ? typed : `/probe ${typed}`;
  try {
    await api(`v1/conversations/${id}/turns?wait=0`, { text, id: now.unsent.id, seen: now.thread?.turns.at(-1).turn });
  } catch (error) {
    return report(error);
  }
  [now.unsent, $("text").value, $("problem").hidden] = [null, "", true];
  $("scroll").scrollTop = $("scroll").scrollHeight;
  now.id ? showThread() : (location.hash = link(id));
}

async function follow() {
  for (; $("key").hidden; await pause(1000)) {
    try {
      for await (const { changed, more } of changes()) {
        [$("live").textContent, $("live").className] = ["Live", "on"];
        if (more || changed.length) for (const show of [showList, showOverview]) show();
        if (more || changed.includes(now.id)) showThread();
      }
    } catch (error) {
      if (error.status === 401) return report(error);
    }
    [$("live").textContent, $("live").className] = ["Reconnecting", ""];
  }
}

$("composer").onsubmit = send;
$("text").onkeydown = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing ? send(event) : true;
$("older").onclick = () => { now.limit = Math.min(1000, now.limit * 2); showList(); };
$("key").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  location.reload();
};
addEventListener("hashchange", route);
route();
follow();
