import { badge, card, duration, el } from "./dom.js";

const sum = (counts) => Object.values(counts).reduce((all, each) => all + each, 0);
const tile = (name, value) => el(".card.tile", el("b", value), el("span.quiet", name));

function bars(counts) {
  const most = Math.max(1, ...Object.values(counts));
  return Object.entries(counts).map(([name, count]) =>
    el(`.bar.is-${name}`, el("span", badge(name)), el(".track", el("i", { "--share": count / most })), el("span.figure", count)),
  );
}

function histogram(buckets) {
  const most = Math.max(1, ...buckets.map((it) => it.turns));
  const label = (ms) => (ms === null ? "more" : ms < 1000 ? `${ms}` : `${ms / 1000}s`);
  const column = ({ upTo, turns }) =>
    el(".column", el("span.figure", turns || ""), el("i", { "--share": turns / most }), el("span.quiet", label(upTo)));
  return [el(".histogram", buckets.map(column)), el("p.quiet.caption", "Turns settled within each time, in milliseconds")];
}

export function overview(all) {
  const time = (ms) => (ms === null ? "–" : duration(ms));
  return [
    el(
      ".tiles",
      tile("conversations", all.conversations),
      tile("turns settled", sum(all.outcomes)),
      tile("median time to a result", time(all.median)),
      tile("95th percentile", time(all.p95)),
    ),
    el(".charts", card("Outcomes", bars(all.outcomes)), card("How runs closed", bars(all.answers)), card("Latency", histogram(all.latency))),
  ];
}
