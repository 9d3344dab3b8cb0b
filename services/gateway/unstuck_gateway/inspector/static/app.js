import { api, slowly, tidyToken } from "./api.js";
import { focusConversation, openConversation } from "./conversation.js";
import { $, el, update } from "./dom.js";
import { gaps } from "./gaps.js";
import { inbox } from "./inbox.js";
import { showList } from "./list.js";
import { every, forgetProblems, session } from "./live.js";
import { overview } from "./overview.js";
import { skills } from "./skills.js";

const PAGES = {
  inbox: { title: "Inbox", draw: inbox, seconds: 1 },
  skills: { title: "Skills", draw: skills, seconds: 5, period: true },
  gaps: { title: "Gaps", draw: gaps, seconds: 5, period: true },
  overview: { title: "Overview", draw: overview, seconds: 5, period: true },
};
let view = "", drawnAt = 0, fromPage = false;

every(2000, async () => {
  try {
    Object.assign(session, await api("inspector/caller", null, { seconds: 4 }));
    // What a page offers depends on the key, so nothing is drawn before that is known.
    if (!view) route();
    if (session.operator) $("waiting").textContent = (await api("inspector/inbox/count")).count || "";
  } catch (error) {
    [$("live").textContent, $("live").className] = ["Reconnecting", ""];
    throw error;
  }
  if (!$("live").className) forgetProblems((text) => !text.includes("cannot be reached"));
  if (!$("live").className) [$("live").textContent, $("live").className] = ["Live", "on"];
  [$("to-inbox").hidden, $("sign-out").hidden] = [!session.operator, !sessionStorage.getItem("token")];
})();

const showPage = every(1000, async (asked) => {
  const [name, page, days] = [view, PAGES[view], $("days").value];
  if (!page || (!asked && Date.now() - drawnAt < page.seconds * 1000)) return;
  const found = await slowly(`inspector/${name}?days=${days}`).catch((error) => {
    if (name === view) $("content").querySelector(".loading")?.remove();
    throw error;
  });
  if (name !== view || days !== $("days").value) return;
  const partial = found.complete === false && el("p.quiet", "Only the latest ", found.conversations, " conversations of this period are counted.");
  update($("content"), [...page.draw(found, showPage), partial]);
  drawnAt = Date.now();
});

function loadPage() {
  $("content").replaceChildren(el("p.loading", { role: "status" }, "Loading…"));
  showPage();
}

function route() {
  const [path, query] = location.hash.split("?");
  const [, name, id] = path.split("/").map((part) => new URLSearchParams(`=${part}`).get(""));
  if (!$("key").hidden) return;
  view = Object.hasOwn(PAGES, name) || name === "list" ? name : name === "c" && id ? "c" : "new";
  const page = PAGES[view];
  document.body.dataset.view = page ? "page" : view;
  document.title = `${page?.title ?? (view === "c" ? id : view === "list" ? "Conversations" : "Try a conversation")} · Unstuck`;
  for (const tab of $("pages").children) tab.setAttribute("aria-current", tab.id === `to-${page ? view : "list"}`);
  forgetProblems();
  showList(view === "c" ? id : null, view === "list" && query !== undefined ? new URLSearchParams(query) : null);
  const lostFocus = document.activeElement !== document.body && !document.activeElement.checkVisibility();
  openConversation(view === "c" ? id : null, lostFocus || fromPage);
  fromPage = Boolean(page);
  if (!page) return;
  [$("heading").textContent, $("days").hidden] = [page.title, !page.period];
  loadPage();
}

$("skip").onclick = (event) => {
  event.preventDefault();
  PAGES[view] ? $("heading").focus() : focusConversation();
};
$("days").onchange = loadPage;
$("key").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", tidyToken($("token").value));
  location.reload();
};
$("sign-out").onclick = () => {
  sessionStorage.clear();
  location.reload();
};
addEventListener("hashchange", () => view && route());
