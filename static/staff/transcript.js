// Follows new messages, unless the reader has scrolled up.

const NEAR_THE_END = 60;
const log = document.getElementById("log");
const toNewest = document.getElementById("to-newest");
let following = true;
let entries = log.children.length;

function showNewest() {
  log.scrollTop = log.scrollHeight;
}

log.addEventListener("scroll", () => {
  following = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_THE_END;
  if (following) toNewest.hidden = true;
});

log.addEventListener("htmx:afterSwap", () => {
  if (following) showNewest();
  else if (log.children.length > entries) toNewest.hidden = false;
  entries = log.children.length;
});

// Whoever acts must see the result, or the message for which their reply was held.
document.body.addEventListener("acted", () => {
  following = true;
  showNewest();
});

toNewest.addEventListener("click", showNewest);
new ResizeObserver(() => following && showNewest()).observe(log);
document.fonts.ready.then(showNewest);
