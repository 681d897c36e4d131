// The reply box. It is never swapped, so its text outlasts updates, refusals and failures.

const composer = document.getElementById("composer");
const { text, client_id: clientId } = composer.elements;
const storageKey = `unsent:${location.pathname}`;

// The id changes with the text: sending twice is one message, and sending an edit is another.
function edited() {
  clientId.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.setItem(storageKey, text.value);
}

function insert(words) {
  text.setRangeText(words, text.selectionStart, text.selectionEnd, "end");
  text.focus();
  edited();
}

text.addEventListener("input", edited);

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    document.getElementById("send").click(); // htmx learns the action from the click
  }
});

composer.addEventListener("htmx:afterRequest", ({ detail }) => {
  // The login page is a 200 too, but only a finished action announces itself.
  if (detail.xhr.status !== 200 || !detail.xhr.getResponseHeader("HX-Trigger")) return;
  text.value = text.value.replace(detail.requestConfig.parameters.text, ""); // they may have typed on
  for (const ticket of document.querySelectorAll("#answered :checked")) ticket.checked = false;
  text.focus();
  edited();
});

document.getElementById("saved-reply")?.addEventListener("change", ({ target }) => {
  insert(target.value);
  target.value = "";
});

document.getElementById("draft").addEventListener("click", ({ target }) => {
  if (target.dataset.insert) insert(target.dataset.insert);
});

text.value ||= sessionStorage.getItem(storageKey) ?? "";
edited();
