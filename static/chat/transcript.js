// After each update, this scrolls, loads photos, counts unread replies and translates the page.

import { tell } from "./host.js";
import { byId, headers, remember, session, words } from "./session.js";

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

// An <img> cannot send the token's header, and the token must stay out of addresses.
async function loadPhoto(image) {
  const response = await fetch(image.dataset.src, { headers: headers() }).catch(() => null);
  if (response?.ok) image.src = URL.createObjectURL(await response.blob());
}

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
