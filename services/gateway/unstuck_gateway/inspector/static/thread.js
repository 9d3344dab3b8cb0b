import { badge, el, words } from "./dom.js";

// No green and no red, which would read as right and wrong.
const HUES = [220, 34, 285, 192, 325, 52, 255];
const SPEAKERS = { round: "Unstuck", trace: "Unstuck", notice: "Unstuck", reply: "Skill", evidence: "Evidence" };

export const hue = (reading) => ({ "--hue": HUES[reading % HUES.length] });
const built = (tree) => (typeof tree === "string" ? tree : el(tree[0], tree.slice(1).map(built)));

export function turnItem(turn, readings, explain) {
  const speaker = SPEAKERS[turn.kind] ?? turn.origin[0].toUpperCase() + turn.origin.slice(1);
  const outcome = turn.answer ?? (turn.kind === "message" && turn.outcome !== "round" && (turn.outcome ?? "pending"));
  const header = el(
    "header",
    el("b", speaker),
    turn.author && el("span.author", turn.author),
    turn.behaviour && el("span", words(turn.behaviour)),
    outcome && !["recognized", "shown"].includes(outcome) && badge(outcome),
    el("button.number", { onclick: () => explain(turn.turn), title: "Explain this turn" }, `turn ${turn.turn}`),
  );
  const body = turn.parts ? el("p.said", { dir: "auto" }, turn.parts.map((it) => part(it, readings))) : spoken(turn);
  return el(`li.turn.${turn.kind}`, header, el(".body", body));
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
