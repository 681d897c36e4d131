// The reply box. It is never swapped, so its text and files outlast updates, refusals and failures.

import { chosenFiles, insert, keepFiles, warn } from "./reply_tools.js";

const composer = document.getElementById("composer");
const { text, client_id: clientId } = composer.elements;
const storageKey = `unsent:${location.pathname}`;
const filesKey = `${storageKey}:files`;
let sentFiles = [];

// The id changes with the text and the files: sending twice is one message, and sending an edit is another.
function edited() {
  clientId.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.setItem(storageKey, text.value);
  sessionStorage.setItem(filesKey, chosenFiles().map((file) => file.name).join(", "));
}

text.addEventListener("input", edited);

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    document.getElementById("send").click(); // htmx learns the action from the click
  }
});

composer.addEventListener("htmx:beforeRequest", () => (sentFiles = chosenFiles()));

composer.addEventListener("htmx:afterRequest", ({ detail }) => {
  // The login page is a 200 too, but only a finished action announces itself.
  if (detail.xhr.status !== 200 || !detail.xhr.getResponseHeader("HX-Trigger")) return;
  text.value = text.value.replace(detail.requestConfig.parameters.text, ""); // they may have typed on
  for (const ticket of document.querySelectorAll("#answered :checked")) ticket.checked = false;
  text.focus();
  warn("");
  keepFiles(chosenFiles().filter((file) => !sentFiles.includes(file)));
});

document.getElementById("draft").addEventListener("click", ({ target }) => {
  if (target.dataset.insert) insert(target.dataset.insert);
});

// A browser cannot keep chosen files over a reload.
if (sessionStorage.getItem(filesKey)) warn(`Attach your files again: ${sessionStorage.getItem(filesKey)}.`);
text.value ||= sessionStorage.getItem(storageKey) ?? "";
edited();
