// The panel above the reply box: suggested replies and translations.

const panel = document.getElementById("assist");
const log = document.getElementById("log");
const folded = new Set();
let translatesNewMessages = false;
let timer;

const refresh = () => htmx.trigger(panel, "refresh");

// What staff have typed stays. Only the very words that were translated are replaced.
function use({ use: words, replaces }) {
  const box = document.querySelector(panel.dataset.box);
  if (replaces && box.value.includes(replaces)) box.value = box.value.replace(replaces, () => words);
  else if (!box.value.includes(words)) box.value = [box.value.trimEnd(), words].filter(Boolean).join("\n\n");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}

panel.addEventListener("click", ({ target }) => {
  if (target.id === "translate-all") translatesNewMessages = true;
  if (!target.dataset.use) return;
  use(target.dataset);
  target.closest("details").open = false;
});

panel.addEventListener(
  "toggle",
  ({ target }) => (target.open ? folded.delete(target.dataset.key) : folded.add(target.dataset.key)),
  true,
);

panel.addEventListener("htmx:afterSwap", () => {
  for (const offer of panel.querySelectorAll("details")) offer.open = !folded.has(offer.dataset.key);
});

panel.addEventListener("htmx:afterSettle", () => {
  if (translatesNewMessages) document.getElementById("translate-all")?.click();
});

panel.addEventListener("htmx:afterRequest", () => {
  clearTimeout(timer);
  const wait = panel.querySelector("[data-refresh]")?.dataset.refresh;
  if (wait) timer = setTimeout(refresh, Number(wait));
});

if (log) new MutationObserver((changes) => {
  if (changes.some(({ addedNodes }) => [...addedNodes].some((node) => node.matches?.(".entry")))) refresh();
}).observe(log, { childList: true });
