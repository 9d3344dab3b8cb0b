import { api } from "./api.js";
import { badge, duration, el, words } from "./dom.js";
import { hue } from "./thread.js";

const section = (title, ...content) => el("section", el("h2", title), content);
const note = (...text) => el("p.quiet", text);
const bullets = (items, none) => (items.length ? el("ul", items.map((item) => el("li", item))) : note(none));
const facts = (pairs) => el("dl", pairs.map(([name, value]) => [el("dt", name), el("dd", value)]));

async function Workspace({ id, thread }) {
  const now = await api(`v1/conversations/${id}/workspace`);
  const { behaviour_readiness: _, ...dimensions } = now.assessment;
  const found = Object.entries(dimensions).map(([name, { value }]) => [
    words(name),
    value === "cannot_determine" ? el("span.quiet", "too early to say") : words(value),
  ]);
  const reading = (it) =>
    el(
      `.reading.is-${it.standing}`,
      hue(thread.readings.indexOf(it.text)),
      el("b", it.text),
      el("span.quiet", `${words(it.standing)} · ${it.support} · turn ${it.turns.join(", ")}`),
    );
  const step = (it) => [`turn ${it.turn}`, `${words(it.phase)} · ${words(it.behaviour)}`];
  return [
    section("Status", facts([...found, ["behaviour", words(now.behaviour)], ["confidence", now.confidence]])),
    section("Map", now.map.readings.length ? now.map.readings.map(reading) : note("No reading has been drawn.")),
    section("Still open", bullets(now.facilitator.unknowns, "Nothing."), now.facilitator.next && note(now.facilitator.next)),
    section("History", now.history.length ? facts(now.history.map(step)) : note("No probe has been started.")),
  ];
}

async function Explanation({ id, turn, explain }) {
  const told = await api(`v1/conversations/${id}${turn === null ? "" : `/turns/${turn}`}/explanation`);
  return [
    section(
      turn === null ? "The whole conversation" : `Turn ${turn}`,
      told.account.split("\n\n").map((paragraph) => el("p.account", paragraph)),
      turn !== null && el("button", { onclick: () => explain(null) }, "Explain all turns"),
    ),
    section("Trace hash", el("code.hash", told.trace_hash)),
  ];
}

async function Timings({ thread }) {
  const total = (row) => row.stages.reduce((sum, stage) => sum + stage.ms, 0);
  const longest = Math.max(1, ...thread.timings.map(total));
  const waterfall = (row) => {
    let before = 0;
    return row.stages.map(({ name, ms }) => {
      const place = { "--from": before / longest, "--share": ms / longest };
      before += ms;
      return el(".bar", el("span", name), el(".track", el("i", place)), el("span.figure", duration(ms)));
    });
  };
  const sections = thread.timings.map((row) =>
    section(`Turn ${row.turn} · ${duration(total(row))}`, waterfall(row), row.trace && el("code.hash", `trace ${row.trace}`)),
  );
  return sections.length ? sections : [note("No turn has been worked on.")];
}

async function Audit({ id }) {
  const { started, verdict, rows } = await api(`inspector/conversations/${id}/audit`);
  if (!started) return [note("Nothing was observed here. Declare a target under ", el("code", "[[observe]]"), ".")];
  const summary = verdict.problems.length
    ? [badge("failed"), " ", verdict.problems.join(" ")]
    : [badge("intact"), ` ${verdict.rows} rows, ${verdict.keyed ? "keyed" : "not keyed"}`];
  return [section("Chain", el("p", summary)), section("Rows", rows.map(auditRow))];
}

function auditRow({ text, hash }) {
  try {
    const row = JSON.parse(text);
    const where = [row.step, `turn ${row.turn}`, new Date(row.at).toLocaleTimeString()].filter(Boolean).join(" · ");
    const summary = el("summary", el("b", row.target), el("span.quiet", ` ${where}`));
    return el("details", { "data-key": hash }, summary, el("pre", JSON.stringify(row.observation, null, 2)), el("code.hash", hash));
  } catch {
    return el("pre", text);
  }
}

export const PANELS = { Workspace, Explanation, Timings, Audit };
