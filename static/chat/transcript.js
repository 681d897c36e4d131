// After each update, this scrolls, loads files, counts unread replies and translates the page.

import { tell } from "./host.js";
import { byId, complain, headers, remember, session, words } from "./session.js";

const scroller = byId("scroller");
const nearEnd = (pane) => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 80;
const toEnd = (pane) => (pane.scrollTop = pane.scrollHeight);
let following = true;
let lastTop = 0;
let isOpen = false;

export function follow() {
  following = true;
  toEnd(scroller);
}

export function setOpen(open) {
  isOpen = open;
  countUnread();
}

function countUnread() {
  const replies = [...document.querySelectorAll("#log .message:not(.customer)")];
  const unread = replies.map((reply) => Number(reply.dataset.sequence)).filter((at) => at > session.seen);
  if (isOpen && unread.length) {
    session.seen = unread.at(-1);
    remember();
  }
  tell({ type: "unread", count: isOpen ? 0 : unread.length, words: words("unread") });
}

// An <img> or a link cannot send the token's header, and the token must stay out of addresses.
async function localCopy(address) {
  try {
    const response = await fetch(address, { headers: headers() });
    return response.ok ? URL.createObjectURL(await response.blob()) : null;
  } catch {
    return null;
  }
}

async function loadPhoto(image) {
  const copy = await localCopy(image.dataset.src);
  if (copy) image.src = copy;
}

async function download(button) {
  button.copy ??= await localCopy(button.dataset.download);
  if (!button.copy) return complain(button.dataset.failure);
  if (words("problem") === button.dataset.failure) complain("");
  Object.assign(document.createElement("a"), { href: button.copy, download: button.dataset.name }).click();
}

byId("log").addEventListener("click", ({ target }) => {
  const button = target.closest("[data-download]");
  if (button) download(button);
});

// Reloading would lose the draft and the focus, so the fixed texts are copied from a fresh page.
async function translate(language) {
  const address = new URL(location);
  address.searchParams.set("lang", language);
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const ours = document.querySelectorAll("[data-words]");
  page.querySelectorAll("[data-words]").forEach((fresh, index) => {
    if (fresh.placeholder) ours[index].placeholder = fresh.placeholder;
    if (fresh.ariaLabel) ours[index].ariaLabel = fresh.ariaLabel;
    else ours[index].textContent = fresh.textContent;
  });
  document.documentElement.lang = language;
}

// Follow what is new, unless the reader has scrolled up.
scroller.addEventListener("scroll", () => {
  following = nearEnd(scroller) || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
});
const resizes = new ResizeObserver(() => following && toEnd(scroller));
[scroller, byId("content")].forEach((pane) => resizes.observe(pane));

byId("log").addEventListener("htmx:beforeSwap", () => {
  const trace = byId("trace");
  if (trace && nearEnd(trace)) requestAnimationFrame(() => toEnd(trace));
});

byId("poller").addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status !== 200) return;
  document.querySelectorAll("img:not([src])").forEach(loadPhoto);
  countUnread();
  if (byId("status").lang !== document.documentElement.lang) translate(byId("status").lang);
  if (document.hasFocus() && !byId("composer").elements.text.value) byId("code")?.focus();
});
