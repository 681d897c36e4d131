// The chat page: keeps the visitor's token, paces the polling, and sends each message once.

const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 3000;

const [composer, poller, problem, scroller] = ["composer", "poller", "problem", "scroller"].map(
  (id) => document.getElementById(id),
);
const box = composer.elements.text;

// Storage can be blocked, and then even reading it throws. The chat lasts until a reload.
function stored(use) {
  try {
    return use(sessionStorage, `deskhand:${document.body.dataset.visitor}`);
  } catch {
    return null;
  }
}

let token = stored((storage, key) => storage.getItem(key)) ?? document.body.dataset.token;
let draft = { text: null, id: null };
let timer;

// Sending the same text again after a failure reuses its id, so it cannot arrive twice.
function clientId(text) {
  if (draft.text !== text) draft = { text, id: crypto.getRandomValues(new Uint32Array(3)).join("-") };
  return draft.id;
}

function poll() {
  clearTimeout(timer);
  if (!document.hidden) htmx.trigger(poller, "poll");
}

document.body.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-Deskhand-Token"] = token;
  if (detail.elt === composer) detail.parameters.client_id = clientId(box.value);
});

poller.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status === 403) {
    problem.textContent = problem.dataset.expired;
    return;
  }
  clearTimeout(timer);
  timer = setTimeout(poll, document.querySelector(".working") ? BUSY_POLL_MS : IDLE_POLL_MS);
});

// Follow what is new, unless the reader has scrolled up.
document.body.addEventListener("htmx:beforeSwap", () => {
  const followed = [scroller, document.getElementById("trace")].filter(
    (pane) => pane && pane.scrollHeight - pane.scrollTop - pane.clientHeight < 120,
  );
  requestAnimationFrame(() => followed.forEach((pane) => (pane.scrollTop = pane.scrollHeight)));
});

composer.addEventListener("message-sent", () => {
  stored((storage, key) => storage.setItem(key, token));
  if (box.value === draft.text) box.value = "";
  draft = { text: null, id: null };
  problem.textContent = "";
  scroller.scrollTop = scroller.scrollHeight;
  poll();
});

composer.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr } }) => {
  if (successful) return;
  const known = { 403: problem.dataset.expired, 422: xhr.responseText };
  problem.textContent = known[xhr.status] ?? problem.dataset.offline;
});

box.addEventListener("keydown", (event) => {
  // Safari ends a composition before its Enter arrives, and marks that Enter with 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  composer.requestSubmit();
});

scroller.addEventListener("click", ({ target }) => {
  if (!target.dataset.say) return;
  box.value = target.dataset.say;
  composer.requestSubmit();
});

document.getElementById("restart").addEventListener("click", () => {
  stored((storage, key) => storage.removeItem(key));
  location.reload();
});

document.addEventListener("visibilitychange", poll);
document.addEventListener("DOMContentLoaded", poll);
