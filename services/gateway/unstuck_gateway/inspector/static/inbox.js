// The people who wait for a person, and an operator's hold on one of them.
import { api } from "./api.js";
import { badge, el, link, when } from "./dom.js";
import { attempt, session } from "./live.js";

const myName = () => localStorage.getItem("operator") ?? "";
const act = (handover, action, more) => api(`inspector/inbox/${handover.dispatch}/${action}`, { operator: myName(), ...more });
const outcomeOf = (it) => (it.failed ? " (failed)" : it.helped === null ? "" : it.helped ? " (helped)" : " (did not help)");
const tried = (handover) => handover.tried.map((it) => it.skill + outcomeOf(it)).join(", ") || "nothing";

export const heldByMe = ({ holder }) => holder?.name === myName() && holder.key === session.key;
export const operatorReply = (handover, reply) => act(handover, "reply", reply);

export function inbox({ waiting, count }) {
  const row = (it) =>
    el("li", { "data-key": `${it.conversation} ${it.author}` }, el(
      "a.card.waiting", { href: link(it.conversation) },
      el(
        "span.meta",
        it.holder ? badge("noted", `with ${it.holder.name}`) : badge("reworded", "unclaimed"),
        it.holder && !it.answered && badge("round", "to answer"),
        el("b.id", it.author ?? it.conversation),
        it.since > 0 && el("span", "since ", when(it.since)),
      ),
      it.said.map((text) => el("span.quoted", { dir: "auto" }, text)),
      el("span.quiet", `Shown: ${it.shown.join(", ") || "nothing"}. Tried: ${tried(it)}.`),
    ));
  return [
    el("p.quiet", count ? "People who asked for a person, the longest wait first." : "Nobody is waiting for a person."),
    el("ol.rows", waiting.map(row)),
    count > waiting.length && el("p.quiet", "And ", count - waiting.length, " more."),
  ];
}

export function handoverBar(handover, changed) {
  const { holder, author } = handover, who = author ?? "This person";
  const doing = (work) => async (event) => {
    event.preventDefault();
    await attempt("action", () => work(event));
    changed();
  };
  if (heldByMe(handover)) {
    const release = el("button", { type: "button", onclick: doing(() => act(handover, "release")) }, "Leave to someone else");
    return el(".handover", { "data-key": `held ${author}` }, el("p", `${who} is with you.`), release);
  }
  const claim = doing((event) => {
    localStorage.setItem("operator", event.target.operator.value.trim());
    return act(handover, "claim", { taking_over_from: holder?.name });
  });
  return el(
    "form.handover", { "data-key": `free ${author}`, onsubmit: claim },
    el("p", holder ? `${who} is with ${holder.name}.` : `${who} is waiting for a person.`),
    session.operator && [
      el("input", { name: "operator", "aria-label": "Your name", placeholder: "Your name", required: "", maxlength: 80, value: myName() }),
      el("button.primary", { "data-key": holder ? "take" : "claim" }, holder ? "Take over" : "Claim"),
    ],
  );
}
