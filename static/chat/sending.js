// Everything that the visitor sends. Each thing arrives once, however often it is tried.

import { poll } from "./polling.js";
import { byId, complain, post, remember, session, words } from "./session.js";
import { follow } from "./transcript.js";

const REFUSALS = [409, 422, 429]; // these come with their cause, in the visitor's words
const box = byId("composer").elements.text;
const inFlight = new Set();
const unconfirmed = new Map();

let allowSending;
let queue = new Promise((resolve) => (allowSending = resolve));
export { allowSending };

// Sends go out in order, and a second press while one is under way is ignored.
function send(path, fields) {
  const what = fields.photo ?? JSON.stringify(fields);
  if (inFlight.has(what)) return;
  inFlight.add(what);
  queue = queue.then(() => deliver(path, fields, what)).finally(() => inFlight.delete(what));
}

async function deliver(path, fields, what) {
  // It may have arrived although no answer came back, so another try reuses its id.
  const client_id = unconfirmed.get(what)?.client_id ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
  unconfirmed.set(what, { ...fields, client_id });
  session.begun = true;
  remember();
  byId("uploading").hidden = !fields.photo;
  try {
    const response = await post(path, { ...fields, client_id, model_decides: byId("model-decides")?.checked });
    if (response.ok) arrived(what);
    else if (REFUSALS.includes(response.status)) complain(await response.text());
    else if (response.status === 403) complain(words("expired"));
    else if (response.status === 413) complain(words("too-big"));
    else throw new Error(response.statusText);
  } catch {
    if (unconfirmed.has(what)) complain(words("unsent"), () => send(path, fields));
  }
  byId("uploading").hidden = true;
  poll();
}

function arrived(what) {
  if (!unconfirmed.has(what)) return;
  const { text } = unconfirmed.get(what);
  unconfirmed.delete(what);
  if (text && box.value.startsWith(text)) box.value = box.value.slice(text.length);
  complain("");
  follow();
}

// A message whose answer was lost shows up in the log all the same.
byId("poller").addEventListener("htmx:afterRequest", () => {
  for (const [what, { client_id }] of unconfirmed) {
    if (document.querySelector(`[data-client-id="${client_id}"]`)) arrived(what);
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if ("labelled" in form.dataset) answer(form, labelledLines(form));
  else send(form.id === "comment-form" ? "rate" : "send", Object.fromEntries(new FormData(form)));
});

function labelledLines(form) {
  const filled = [...form.elements].filter(({ name, value, type }) => name && (type === "number" ? value > 0 : value.trim()));
  return filled.map(({ name, value }) => `${name}: ${value.trim()}`).join("\n");
}

// A button or a form answers the message that it belongs to, and no later one.
function answer(element, text) {
  if (!text) return;
  send("send", { text, answers: element.closest(".message").dataset.sequence });
  byId("scroller").focus(); // the element is about to go
}

box.addEventListener("keydown", (event) => {
  // Safari ends a composition before its Enter arrives, and marks that Enter with 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  box.form.requestSubmit();
});

byId("scroller").addEventListener("click", ({ target }) => {
  const { say, rating } = target.dataset;
  if (rating) send("rate", { rating });
  answer(target, say);
});

byId("person").addEventListener("click", () => {
  send("send", { text: words("person") });
  byId("scroller").focus();
});

byId("attach").addEventListener("click", () => byId("photo").click());
byId("photo").addEventListener("change", ({ target }) => {
  const [photo] = target.files;
  if (photo?.size > target.dataset.maxBytes) complain(words("too-big"));
  else if (photo) send("upload", { photo });
  target.value = "";
});
