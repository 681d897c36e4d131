// Polls quickly while the agent works, more slowly when nothing happens, and not in a hidden tab.

import { byId, complain, headers, session, words } from "./session.js";

const FIRST_MS = 150;
const BUSY_MS = { least: 200, most: 1000 };
const IDLE_MS = { least: 1500, most: 15_000, withStaff: 4000 };
const FAILURES_UNTIL_NOTICE = 3;

const poller = byId("poller");
let lastNews = Date.now();
let busySince = null;
let failures = 0;
let timer;

export function poll() {
  clearTimeout(timer);
  if (session.begun && !document.hidden) htmx.trigger(poller, "poll");
}

// By then a playbook has answered, or the first steps are stored, so one poll fetches it all.
export function pollSoon() {
  setTimeout(poll, FIRST_MS);
}

function pause() {
  if (failures) return Math.min(1000 * failures, IDLE_MS.most);
  const fifth = (Date.now() - lastNews) / 5;
  const most = "withStaff" in byId("status").dataset ? IDLE_MS.withStaff : IDLE_MS.most;
  busySince = document.querySelector(".working") ? (busySince ?? Date.now()) : null;
  // A playbook answers at once. A turn that takes longer waits for a model, and will take seconds.
  const waited = document.querySelector("[data-awaits-model]") ? BUSY_MS.most : Date.now() - busySince;
  const busy = Math.max(BUSY_MS.least, Math.min(waited, BUSY_MS.most));
  return Math.max(busySince ? busy : IDLE_MS.least, Math.min(fifth, most));
}

poller.addEventListener("htmx:configRequest", ({ detail }) => Object.assign(detail.headers, headers()));

poller.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr } }) => {
  if (xhr.status === 403) return complain(words("expired"));
  if (xhr.status === 200) lastNews = Date.now();
  failures = successful ? 0 : failures + 1;
  if (failures === FAILURES_UNTIL_NOTICE && !words("problem")) complain(words("offline"));
  if (successful && words("problem") === words("offline")) complain("");
  clearTimeout(timer);
  timer = setTimeout(poll, pause());
});

document.addEventListener("visibilitychange", poll);
addEventListener("online", poll);
