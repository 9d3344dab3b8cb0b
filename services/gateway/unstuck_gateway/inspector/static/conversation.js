// One conversation: its turns, the details beside them, and the box to write in.
import { api } from "./api.js";
import { $, arrowKeys, el, freshId, link, update } from "./dom.js";
import { handoverBar, heldByMe, operatorReply } from "./inbox.js";
import { attempt, every, session } from "./live.js";
import { PANELS } from "./panels.js";
import { showGrounds, turnItem } from "./thread.js";

const now = { id: null, thread: null, turn: null, tab: "Workspace", trial: null, takeFocus: false, explain };
const drafts = new Map(), unsent = new Map();
let sending = Promise.resolve();

// Only a trial that began in this tab can be written to as its person. Anywhere else that would speak for someone.
const authorIn = (id) => sessionStorage.getItem(`trial ${id}`);

const showThread = every(500, async () => {
  const { id } = now, scroll = $("scroll");
  if (!id) return;
  const thread = await api(`inspector/conversations/${encodeURIComponent(id)}?known=${now.thread?.last ?? ""}`).catch((error) => {
    if (id === now.id && error.status === 404) show(null);
    throw error;
  });
  if (id !== now.id || !thread.turns) return;
  const atEnd = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 80;
  show(thread);
  if (atEnd) scroll.scrollTop = scroll.scrollHeight;
  if (now.takeFocus) focusConversation();
  now.takeFocus = false;
});

// The audit rows are written a moment after the turn, with no change to the conversation.
const showPanel = every(2000, async (asked) => {
  const { id, tab, thread } = now;
  if (!thread || !(asked || tab === "Audit")) return;
  const content = await PANELS[tab](now);
  if (id === now.id && tab === now.tab) update($("panel"), content);
});

function show(thread) {
  const inBar = $("handovers").contains(document.activeElement), held = thread?.handovers.find(heldByMe);
  const wasWriting = $("composer").contains(document.activeElement);
  now.thread = thread;
  update($("thread"), thread?.turns.map((turn) => turnItem(turn, thread.readings, explain)) ?? []);
  update($("handovers"), thread?.handovers.map((it) => handoverBar(it, showThread)) ?? []);
  showGrounds($("thread"));
  $("composer").hidden = Boolean(now.id) && !held && !authorIn(now.id);
  $("hand-back").hidden = !held;
  $("text").setAttribute("aria-label", held ? "Your reply" : "Your message");
  $("text").placeholder = held ? "Your reply, as a person…" : "In your own words…";
  if ((inBar || wasWriting) && !(document.activeElement.closest("#handovers, #composer")?.checkVisibility())) focusConversation();
  if (thread) showPanel();
  else $("panel").replaceChildren();
}

export function focusConversation() {
  const first = [$("text"), $("handovers").querySelector("input, button"), $("scroll"), $("search").q];
  first.find((each) => each?.checkVisibility()).focus();
}

export function openConversation(id, takeFocus) {
  if (id !== now.id) drafts.set(now.id, $("text").value);
  if (id !== now.id) $("text").value = drafts.get(id) ?? "";
  Object.assign(now, { id, turn: null, takeFocus });
  [$("title").textContent, $("welcome").hidden, $("details").hidden] = [id ?? "", Boolean(id), !id];
  show(null);
  showThread();
}

function chooseTab(name) {
  now.tab = name;
  for (const tab of $("tabs").children) {
    tab.setAttribute("aria-selected", tab.id === `tab-${name}`);
    tab.tabIndex = tab.id === `tab-${name}` ? 0 : -1;
  }
  $("panel").setAttribute("aria-labelledby", `tab-${name}`);
  $("panel").replaceChildren();
  showPanel();
}

function revealTab(name) {
  chooseTab(name);
  $("details").scrollIntoView({ block: "start" });
}

function explain(turn) {
  now.turn = turn;
  revealTab("Explanation");
}

// The box is emptied at once, so that what is typed next is kept. If sending fails, the text is put back.
function send(event, handBack = false) {
  event.preventDefault();
  const typed = $("text").value.trim(), from = now.id, held = now.thread?.handovers.find(heldByMe);
  if (!typed && !handBack) return;
  // A message that is sent again after a fault keeps its id, and so is stored once.
  const id = unsent.get(typed) ?? freshId();
  const post = held ? () => operatorReply(held, { id, text: typed || null, hand_back: handBack }) : asThePerson(id, typed);
  $("text").value = "";
  sending = sending.then(async () => {
    unsent.delete(typed);
    if (await attempt("action", post)) return showThread();
    unsent.set(typed, id);
    const restored = (later) => [typed, later].filter(Boolean).join("\n");
    if (from === now.id) $("text").value = restored($("text").value);
    else drafts.set(from, restored(drafts.get(from)));
  });
}

function asThePerson(id, typed) {
  const opens = !now.id, seen = now.thread?.turns.at(-1).turn;
  const conversation = now.id ?? (now.trial ??= { id: `try-${freshId()}` }).id;
  const text = opens && !session.desk && !typed.startsWith("/") ? `/probe ${typed}` : typed;
  if (!authorIn(conversation)) sessionStorage.setItem(`trial ${conversation}`, `tester-${freshId().slice(0, 6)}`);
  return async () => {
    await api(`v1/conversations/${conversation}/turns?wait=0`, { text, id, seen, author: authorIn(conversation), addressed: true });
    $("scroll").scrollTop = $("scroll").scrollHeight;
    if (now.trial?.id !== conversation) return;
    now.trial = null;
    if (now.id || !$("welcome").checkVisibility()) return;
    // What they have typed meanwhile belongs to the conversation that they have just begun.
    now.id = conversation;
    drafts.delete(null);
    location.hash = link(conversation);
  };
}

$("tabs").append(...Object.keys(PANELS).map((name) => el("button", { id: `tab-${name}`, role: "tab", "aria-controls": "panel", onclick: () => revealTab(name) }, name)));
arrowKeys($("tabs"), "button", ["ArrowLeft", "ArrowRight"], (tab) => revealTab(tab.textContent));
chooseTab(now.tab);
$("composer").onsubmit = send;
$("hand-back").onclick = (event) => send(event, true);
$("text").onkeydown = (event) => (event.key === "Enter" && !event.shiftKey && !event.isComposing ? send(event) : true);
