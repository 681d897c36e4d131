// The inbox's ticks. They are kept here, because the list is redrawn every few seconds.

const form = document.getElementById("bulk");
const list = document.getElementById("list");
const all = document.getElementById("tick-all");
const count = document.getElementById("tick-count");
// A tick keeps the value that it had when it was made, which says how much had been written then.
const ticked = new Map();

const boxes = () => [...list.querySelectorAll(".tick input")];

function show() {
  for (const box of boxes()) box.checked = ticked.has(box.id);
  const shown = boxes().filter((box) => box.checked).length;
  const gone = ticked.size > shown ? `, ${ticked.size - shown} no longer in this list` : "";
  const words = ticked.size ? `${ticked.size} selected${gone}` : "Select all";
  if (count.textContent !== words) count.textContent = words;
  all.checked = ticked.size > 0;
  all.indeterminate = all.checked && shown < boxes().length;
  form.querySelector("fieldset").disabled = !ticked.size;
  form.hidden = !ticked.size && !boxes().length;
}

list.addEventListener("change", ({ target }) => {
  if (target.checked) ticked.set(target.id, target.value);
  else ticked.delete(target.id);
  show();
});

all.addEventListener("change", () => {
  if (all.checked) for (const box of boxes()) ticked.set(box.id, box.value);
  else ticked.clear();
  show();
});

form.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.parameters.ticked = [...ticked.values()];
});

form.addEventListener("htmx:afterRequest", ({ detail }) => {
  // The login page is a 200 too, but only a finished action announces itself.
  if (detail.xhr.status !== 200 || !detail.xhr.getResponseHeader("HX-Trigger")) return;
  ticked.clear();
  show();
});

list.addEventListener("htmx:afterSwap", show);
show();
