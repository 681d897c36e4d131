// The launcher on a shop's page. The server wraps this file in a block that defines `options`.
// The conversation's token is kept here, in the shop's own storage, since browsers deny a
// frame from another site both cookies and storage.

const script = document.currentScript;
const home = new URL(script.src).origin;
const ICONS = { chat: "M4 4h16v13H10l-5 4v-4H4z", fold: "m5 9 7 7 7-7" };

// Even reading storage can throw. Then the next store is tried, and in the end memory.
const memory = {};
const STORES = { open: ["sessionStorage"], chat: ["localStorage", "sessionStorage"] };

function stored(name, use) {
  for (const store of STORES[name]) {
    try {
      return use(window[store], `deskhand:${name}`);
    } catch {}
  }
}

const recall = (name) => memory[name] ?? stored(name, (store, key) => JSON.parse(store.getItem(key)));

function keep(name, value) {
  memory[name] = value;
  stored(name, (store, key) => (value ? store.setItem(key, JSON.stringify(value)) : store.removeItem(key)));
}

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
const [icon, path] = [svg("svg"), svg("path")];
const [host, launcher, badge] = [create("div", { id: "deskhand" }), create("button"), create("span")];

let login = script.dataset.loginToken;
let isOpen = false;
let frame;

const tell = (message) => frame?.contentWindow?.postMessage(message, home);

function showUnread(count, words) {
  badge.textContent = count || "";
  launcher.ariaLabel = count ? `${options.name}. ${words}: ${count}` : options.name;
}

// A new frame, so that nothing of the last visitor stays on the screen.
function load(focus) {
  frame?.remove();
  frame = null;
  showUnread(0);
  if (!isOpen && !recall("chat")) return;
  const lang = encodeURIComponent(script.dataset.lang ?? "");
  frame = create("iframe", { src: `${home}${options.path}?lang=${lang}`, title: options.name, hidden: !isOpen });
  frame.onload = () => tell({ type: "start", login, chat: recall("chat"), isOpen, focus });
  launcher.before(frame);
}

function show(open, focus) {
  isOpen = open;
  launcher.ariaExpanded = open;
  path.setAttribute("d", open ? ICONS.fold : ICONS.chat);
  if (focus) keep("open", open);
  if (!frame) return load(focus);
  frame.hidden = !open;
  tell({ type: "show", isOpen, focus });
  if (focus) (open ? frame : launcher).focus();
}

function reset() {
  keep("chat", null);
  load();
}

function hear({ source, origin, data }) {
  if (origin !== home || source !== frame?.contentWindow) return;
  if (data.type === "ready") frame.className = "ready";
  if (data.type === "keep") keep("chat", data.chat);
  if (data.type === "unread") showUnread(data.count, data.words);
  if (data.type === "close") show(false, true);
}

function install() {
  const sheet = new CSSStyleSheet(); // unlike a <style>, it passes a shop's strict CSP
  sheet.replaceSync(options.css);
  host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
  host.shadowRoot.append(launcher);
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.append(path);
  launcher.append(icon, badge);
  launcher.onclick = () => show(!isOpen, true);
  show(Boolean(recall("open")));

  addEventListener("message", hear);
  // Signing out in one tab ends the chat in the others.
  addEventListener("storage", ({ key, newValue }) => key === "deskhand:chat" && !newValue && reset());
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));

  window.Deskhand = {
    open: () => show(true, true),
    close: () => show(false, true),
    login(token) {
      login = token;
      load();
    },
    reset() {
      login = "";
      reset();
    },
  };
  dispatchEvent(new Event("deskhand:ready"));
}

// Only until the first load is known. It is a script, since a shop's CSP already allows ours.
if (options.report && location.origin !== home) {
  document.head.append(create("script", { src: `${home}${options.report}?on=${location.origin}` }));
}

if (![home, ...options.origins].includes(location.origin)) {
  console.warn(`Deskhand: add ${location.origin} to the widget's allowed origins.`);
} else if (!window.Deskhand) {
  install();
}
