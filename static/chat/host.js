// Keeps the conversation between page loads, through the shop's page or in this tab's storage.

const { origins, login, customer } = document.body.dataset;
const KEY = `deskhand:page:${customer ?? "guest"}`;
let shop;

// Storage can be blocked, and then even reading it throws. The chat lasts until a reload.
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export function tell(message) {
  if (shop) parent.postMessage(message, shop);
}

export function keep(chat) {
  if (shop) tell({ type: "keep", chat });
  else stored((storage) => storage.setItem(KEY, JSON.stringify(chat ?? {}))); // only a new tab has nothing
}

export function listen(handlers) {
  if (origins === undefined) {
    const chat = stored((storage) => JSON.parse(storage.getItem(KEY)));
    return handlers.start({ login, chat, resume: !chat, isOpen: true });
  }
  const allowed = [location.origin, ...origins.split(" ")];
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || !allowed.includes(origin)) return;
    shop = origin;
    handlers[data?.type]?.(data);
  });
}
