// Sends the visitor's messages, photos and ratings. Each arrives once, however often it is tried.

import { poll, pollSoon } from "./polling.js";
import { byId, complain, post, remember, session, words } from "./session.js";
import { follow } from "./transcript.js";

const REFUSALS = [409, 422, 429]; // these come with their cause, in the visitor's words
const box = byId("composer").elements.text;
const LONGEST_SIDE = 2000; // of a photo, as the server keeps it
const unconfirmed = new Set();

let allowSending;
let queue = new Promise((resolve) => (allowSending = resolve));
export { allowSending };

// A second press of a button is ignored while the first is under way. A failed send may have
// arrived although no answer came back, so sending the same again reuses its id.
function send(path, fields, isTyped = false) {
  const what = fields.photo ?? JSON.stringify(fields);
  const same = [...unconfirmed].filter((item) => item.what === what);
  if (!isTyped && same.some((item) => !item.hasFailed)) return;
  const client_id = crypto.getRandomValues(new Uint32Array(3)).join("-");
  enqueue(same.find((item) => item.hasFailed) ?? { path, fields, what, client_id, isTyped });
}

// Sends go out in order. What was typed leaves the box at once, and waits in a bubble of its own.
function enqueue(item) {
  item.hasFailed = false;
  unconfirmed.add(item);
  if (item.isTyped) {
    takeFromBox(item);
    showWaiting(item);
  }
  queue = queue.then(() => deliver(item));
}

function takeFromBox(item) {
  if (item.isInBox && box.value === item.fields.text) box.value = "";
  item.isInBox = false;
}

function showWaiting(item) {
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const bubble = create("div", { className: "message customer" });
  bubble.append(create("p", { className: "bubble plain", dir: "auto", textContent: item.fields.text }));
  if (item.hasFailed) bubble.append(create("button", { textContent: words("retry"), onclick: () => enqueue(item) }));
  if (item.bubble?.isConnected) item.bubble.replaceWith(bubble);
  else byId("sending").append(bubble);
  item.bubble = bubble;
  follow();
}

async function deliver(item) {
  const { path, fields, client_id } = item;
  session.begun = true;
  remember();
  byId("uploading").hidden = !fields.photo;
  try {
    const response = await post(path, { ...fields, client_id, model_decides: byId("model-decides")?.checked });
    if (response.ok && item.isTyped) return pollSoon(); // its bubble waits until the log has it
    if (response.ok) arrived(item);
    else if (REFUSALS.includes(response.status)) failed(item, await response.text());
    else if (response.status === 403) failed(item, words("expired"));
    else if (response.status === 413) failed(item, words("too-big"));
    else throw new Error(response.statusText);
  } catch {
    failed(item, words("unsent"), () => item.hasFailed && enqueue(item));
  }
  byId("uploading").hidden = true;
  poll();
}

// The text goes back to the box, unless something else is being written there.
function failed(item, cause, retry) {
  if (!unconfirmed.has(item)) return;
  item.hasFailed = true;
  complain(cause, retry);
  if (!item.isTyped) return;
  if (box.value) return showWaiting(item);
  item.bubble.remove();
  box.value = item.fields.text;
  item.isInBox = true;
}

function arrived(item) {
  if (!unconfirmed.delete(item)) return;
  takeFromBox(item);
  item.bubble?.remove();
  if (![...unconfirmed].some(({ isInBox, fields }) => isInBox && box.value === fields.text)) complain("");
  follow();
}

// The log takes over from a waiting bubble, even if the answer to its send was lost.
byId("poller").addEventListener("htmx:afterRequest", () => {
  for (const item of unconfirmed) {
    if (document.querySelector(`[data-client-id="${item.client_id}"]`)) arrived(item);
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if ("labelled" in form.dataset) answer(form, labelledLines(form));
  else if (form === box.form) sendTyped();
  else send(form.id === "comment-form" ? "rate" : "send", Object.fromEntries(new FormData(form)));
});

function sendTyped() {
  const text = box.value;
  box.value = "";
  if (text.trim()) send("send", { text }, true);
}

function labelledLines(form) {
  // A field that has been emptied is sent too, or its earlier value would stand.
  const wasFilled = (field) => field.defaultValue || field.querySelector("[selected]");
  const filled = [...form.elements].filter((field) => field.name && (field.type === "number" ? field.value > 0 : field.value.trim() || wasFilled(field)));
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
byId("photo").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (!file) return;
  const photo = await scaled(file).catch(() => file); // the server says what is wrong with it
  if (photo.size > target.dataset.maxBytes) complain(words("too-big"));
  else send("upload", { photo });
});

// A phone's photo may be past the server's limits, and is slow to send at its full size.
async function scaled(file) {
  const image = await createImageBitmap(file);
  const scale = LONGEST_SIDE / Math.max(image.width, image.height);
  if (scale >= 1) return file;
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
}
