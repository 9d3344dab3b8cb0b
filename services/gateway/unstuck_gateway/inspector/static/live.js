// Keeping the page current, and saying when it is not.
import { $ } from "./dom.js";

export const session = { key: null, operator: false, desk: false };
const problems = new Map();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A problem is shown until the same work next succeeds.
export function report(source, error) {
  if (error?.status === 401) return lock();
  if (error && !error.status && !/fetch|network|load failed|timed out/i.test(error.message)) throw error;
  if (error) problems.set(source, error.status ? error.message : "The server cannot be reached.");
  else problems.delete(source);
  const text = [...new Set(problems.values())].join(" ");
  if ($("key").hidden && $("problem").textContent !== text) $("problem").textContent = text;
}

export function forgetProblems(kept = () => false) {
  for (const [source, text] of problems) if (!kept(text)) report(source);
}

function lock() {
  $("key").hidden = false;
  document.body.dataset.view = "locked";
  [$("live").textContent, $("live").className] = ["Locked", ""];
  $("problem").textContent = sessionStorage.getItem("token") ? "That token is not one of this server's." : "";
}

// Whether it worked.
export const attempt = (source, work) =>
  work().then(() => (report(source), true), (error) => (report(source, error), false));

// Does the work every so often while the tab is in view. The function returned asks for it now.
export function every(ms, work) {
  let wake = () => {}, asked = false;
  (async () => {
    for (await pause(0); $("key").hidden; ) {
      const due = asked || !document.hidden, wanted = asked;
      asked = false;
      if (due) await attempt(work, () => work(wanted));
      if (!asked) await Promise.race([pause(ms), new Promise((resolve) => (wake = resolve))]);
    }
  })();
  return () => {
    asked = true;
    wake();
  };
}
