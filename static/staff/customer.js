// Keeps the customer's orders up to date, and runs the dialog in which staff change one.

const records = document.getElementById("customer-records");
const dialog = document.getElementById("change-dialog");
const versionOf = (id) => document.getElementById(id)?.dataset.version;
let unfolded = [];
let lastVersion = versionOf("drawn-version");
let opener = "";

// A conversation's poll brings only a version, and the orders are fetched when that changes.
document.addEventListener("htmx:afterSettle", () => {
  const polled = versionOf("polled-version");
  if (!polled || polled === lastVersion) return;
  lastVersion = polled;
  if (polled !== versionOf("drawn-version")) htmx.trigger(records, "outdated");
});

records.addEventListener("htmx:beforeSwap", () => {
  unfolded = [...records.querySelectorAll("details[open]")].map((each) => each.id);
});

records.addEventListener("htmx:afterSettle", () => {
  for (const each of records.querySelectorAll("details")) each.open ||= unfolded.includes(each.id);
});

dialog?.addEventListener("htmx:afterSwap", () => {
  document.getElementById("change-trouble").replaceChildren();
  if (!dialog.open) {
    opener = document.activeElement.id;
    dialog.showModal();
  }
  (dialog.querySelector("[aria-invalid]") ?? document.getElementById("change-title")).focus();
});

dialog?.addEventListener("click", (event) => {
  // The second half of a double click may land on the next step's button, before it has been read.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  else if (event.target.closest("[data-closes]")) dialog.close();
});

// The button that opened the dialog may have been drawn again, or be gone.
dialog?.addEventListener("close", () => {
  (document.getElementById(opener) ?? document.getElementById(opener.replace(/[a-z]+$/, "summary")))?.focus();
});

// Loading a ticket's page again would lose an unsent reply, so only its history is replaced.
document.body.addEventListener("order-changed", () => {
  const target = "#content-main .history";
  if (document.querySelector(target)) htmx.ajax("GET", location.href, { target, select: target, swap: "outerHTML" });
});
