import { badge, el, when, words } from "./dom.js";

// No green and no red, which would read as right and wrong.
const HUES = [220, 34, 285, 192, 325, 52, 255];
const SPEAKERS = { round: "Unstuck", trace: "Unstuck", notice: "Unstuck", reply: "Skill", evidence: "Evidence" };

export const hue = (reading) => ({ "--hue": HUES[reading % HUES.length] });
const built = (tree) => (Array.isArray(tree) ? el(tree[0], tree.slice(1).map(built)) : tree);

export function turnItem(turn, readings, explain) {
  const speaker = turn.from_person ? "Operator" : SPEAKERS[turn.kind] ?? turn.origin[0].toUpperCase() + turn.origin.slice(1);
  const outcome = turn.answer ?? (turn.kind === "message" && turn.outcome !== "round" && (turn.outcome ?? "pending"));
  const header = el(
    "header",
    el("b", speaker),
    turn.author && el("span.author", turn.author),
    turn.behaviour && el("span", words(turn.behaviour)),
    outcome && !["recognized", "shown"].includes(outcome) && badge(outcome),
    when(turn.at),
    el("button.number", { onclick: () => explain(turn.turn), title: "Explain this turn" }, `turn ${turn.turn}`),
  );
  const body = turn.parts ? el("p.said", { dir: "auto" }, turn.kind === "evidence" && { tabindex: 0 }, turn.parts.map((it) => part(it, readings))) : spoken(turn);
  return el(`li.turn.${turn.kind}`, { "data-key": turn.turn }, header, el(".body", body));
}

// An attachment scrolls within its turn, and its first ground may lie far down.
export function showGrounds(thread) {
  for (const text of thread.querySelectorAll(".evidence .said")) {
    const mark = text.querySelector("mark");
    if (mark && text.scrolledTo !== mark.textContent) [text.scrollTop, text.scrolledTo] = [mark.offsetTop - 60, mark.textContent];
  }
}

function part({ text, readings }, situations) {
  if (!readings.length) return text;
  const title = readings.map((reading) => situations[reading]).join("\n");
  const second = { "--also": hue(readings.at(-1))["--hue"] };
  return el("mark", hue(readings[0]), second, { title, "data-readings": readings.join(" ") }, text);
}

// A round's lines are its paragraphs that open in bold.
function spoken(turn) {
  const left = [...(turn.readings ?? [])];
  return turn.tree.map((block) => {
    if (!left.length || block[1]?.[0] !== "strong") return built(block);
    const reading = left.shift();
    const light = (on) => () => {
      for (const mark of document.querySelectorAll(`mark[data-readings~="${reading}"]`)) mark.classList.toggle("lit", on);
    };
    return el(".line", hue(reading), { onmouseenter: light(true), onmouseleave: light(false) }, built(block));
  });
}
