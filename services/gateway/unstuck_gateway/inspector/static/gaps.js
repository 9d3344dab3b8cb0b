// What people asked that nothing took, and the way from there to a skill.
import { api } from "./api.js";
import { badge, el, link, when } from "./dom.js";
import { attempt } from "./live.js";

const ENDINGS = {
  no_lines: "no line to show", not_placed: "no such skill", turned_down: "each line turned down", none_shown: "none of these",
  reworded: "own words", no_skill: "a line with no skill", abandoned: "left unanswered",
};
const FILES = { skill: "SKILL.md", cases: "cases.yaml" };

const suggestedName = (text) =>
  (text.normalize("NFD").toLowerCase().replace(/\p{M}/gu, "").match(/[a-z]{4,}/g) ?? ["new", "skill"]).slice(0, 3).join("-");

async function download(gap, name, kind) {
  const { content } = await api(`inspector/drafts/${kind}`, { name, examples: [...new Set([gap.text, ...gap.examples.map((it) => it.text)])] });
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: FILES[kind] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function row(gap) {
  const example = (it) => el("li", el("a.link", { href: link(it.conversation), dir: "auto" }, it.text), " ", when(it.at));
  const onsubmit = (event) => {
    event.preventDefault();
    attempt("action", () => download(gap, event.target.skill.value.trim(), event.submitter.value));
  };
  return el(
    "details.card.gap", { "data-key": gap.id },
    el("summary", el("b.figure", gap.count), el(
      "span.words",
      el("b", { dir: "auto" }, gap.text),
      el("span.endings", Object.entries(gap.endings).map(([name, count]) => badge("noted", `${ENDINGS[name]}: ${count}`))),
    )),
    el("p.quiet", `Shown instead: ${gap.shown.join(", ") || "nothing"}`),
    el("ul", gap.examples.map(example)),
    el(
      "form.draft", { onsubmit },
      el("label", "The skill that should take these", el("input", { name: "skill", required: "", value: suggestedName(gap.text) })),
      el("button.primary", { value: "skill" }, "Download a draft skill"),
      el("button", { value: "cases" }, "Download as test cases"),
    ),
  );
}

export const gaps = (found) => [
  el("p.quiet", found.gaps.length ? "What people asked that no skill took, grouped by meaning." : "There are no gaps in this period."),
  el(".rows", found.gaps.map(row)),
  found.more > 0 && el("p.quiet", "And ", found.more, " more, which are rarer. ", el("code", "unstuck gaps"), " prints them all."),
];
