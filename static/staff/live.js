// What every staff page needs of its polls and actions.

const REFUSED = 422;
htmx.config.timeout = 15_000; // or one hung poll would block all that follow

const isLoggedOut = (xhr) => xhr.responseURL.includes("/login/?next=");

function troubleWith(xhr) {
  if (isLoggedOut(xhr)) return "You have been logged out. Reload the page to log in again.";
  if (xhr.status === 0) return "No connection to the server. This page may be out of date.";
  if (xhr.status === 403) return "You are not allowed to do that. Try reloading the page.";
  if (xhr.status >= 400 && xhr.status !== REFUSED) return "The server could not do that.";
  return "";
}

const lastShown = new WeakMap();

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status === REFUSED) detail.shouldSwap = true;
  if (isLoggedOut(detail.xhr)) detail.shouldSwap = false;
  // Redrawing an unchanged list would interrupt a click, a selection or a screen reader.
  if (detail.shouldSwap && detail.target.matches("[data-calm]")) {
    detail.shouldSwap = lastShown.get(detail.target) !== detail.serverResponse;
    lastShown.set(detail.target, detail.serverResponse);
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const trouble = troubleWith(detail.xhr);
  // A failed action is reported where the next good poll will not wipe the report away.
  if (trouble && detail.requestConfig.verb === "post") {
    const report = document.createElement("p");
    report.className = "banner bad";
    report.textContent = `That may not have gone through. ${trouble}`;
    detail.target.replaceChildren(report);
  } else if (document.getElementById("connection")) {
    Object.assign(document.getElementById("connection"), { textContent: trouble, hidden: !trouble });
  }
});

// The count shows in the browser's tab too, for whoever is working in another.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "waiting-count") return;
  const title = document.title.replace(/^\(\d+\) /, "");
  document.title = target.textContent ? `(${target.textContent}) ${title}` : title;
});

// Shows which colleagues have this conversation or ticket open too. Each poll's answer names them.
document.addEventListener("present", ({ detail: { names } }) => {
  const sign = document.getElementById("presence");
  const who = new Intl.ListFormat("en-GB").format(names);
  const words = names.length ? `${who} also ${names.length > 1 ? "have" : "has"} this open.` : "";
  if (sign.textContent !== words) sign.textContent = words;
});
