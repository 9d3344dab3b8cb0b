// How each skill has fared.
import { api } from "./api.js";
import { badge, el, link } from "./dom.js";
import { attempt, session } from "./live.js";

const COLUMNS = { shown: "Shown", taken: "Taken", set_aside: "Set aside", declined: "Declined", helped: "Helped", not_helped: "Did not help" };

function trend({ shown, taken }) {
  const most = Math.max(1, ...shown, ...taken);
  const step = (count, at) => el("span", el("i", { "--share": count / most }), el("i.taken", { "--share": taken[at] / most }));
  const label = `Through the period, shown ${shown.join(", ")} times, and taken ${taken.join(", ")} times`;
  return el("span.trend", { role: "img", "aria-label": label }, shown.map(step));
}

function toggle({ name, enabled }, changed) {
  const flip = () => api(`v1/skills/${encodeURIComponent(name)}`, { enabled: !enabled }, { method: "PATCH" });
  return el("button", { onclick: () => attempt("action", flip).then(changed) }, enabled ? "Switch off" : "Switch on");
}

function row(skill, since, changed) {
  const figure = ([what, name]) => el("span.count", el("b", { class: skill.counts[what] ? "" : "quiet" }, skill.counts[what]), el("span.quiet", name));
  const latest = ([what, name]) =>
    skill.conversations[what].length > 0 && [el("dt", name), el("dd", skill.conversations[what].map((id) => el("a.link", { href: link(id) }, id)))];
  const all = new URLSearchParams({ skill: skill.name, since: new Date(since).toLocaleDateString("sv") });
  return el(
    "details.card.skill", { "data-key": skill.name },
    el("summary", el("b.name", skill.name, " ", skill.enabled === false && badge("failed", "off")), Object.entries(COLUMNS).map(figure), trend(skill.trend)),
    el("dl.latest", Object.entries(COLUMNS).map(latest)),
    el(".inline", el("a.link", { href: `#/list?${all}` }, "All its conversations"), session.operator && skill.enabled !== null && toggle(skill, changed)),
  );
}

export const skills = (found, changed) => [
  el("p.quiet", "A skill counts as shown once in a run. The bars are the period in equal steps: ", el("span.key"), "shown, and ", el("span.key.taken"), "taken."),
  el(".rows", found.skills.map((it) => row(it, found.since, changed))),
  found.more > 0 && el("p.quiet", "And ", found.more, " more, which were shown less."),
];
