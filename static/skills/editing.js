// Adds and removes the rows of an action's inputs. The server ignores a row that sends nothing.

const total = document.getElementById("id_inputs-TOTAL_FORMS");
const rows = document.getElementById("inputs");

document.getElementById("add-input")?.addEventListener("click", () => {
  const empty = document.getElementById("empty-input").innerHTML;
  rows.insertAdjacentHTML("beforeend", empty.replaceAll("__prefix__", total.value++));
  rows.lastElementChild.querySelector("input").focus();
});

rows?.addEventListener("click", ({ target }) => {
  if (!target.matches(".remove")) return;
  target.closest(".input").remove();
  document.getElementById("add-input").focus();
});

// Publishing, or saving a secret, is another form, and would drop what has been typed here.
const form = document.querySelector(".editing form");
let isUnsaved = Boolean(form.querySelector("[role=alert]"));
form.addEventListener("input", () => (isUnsaved = true));
form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

document.querySelector(".editing [aria-invalid]")?.focus();
