// The saved replies and the attached files of a reply box, on a conversation's or a ticket's page.

const picker = document.getElementById("files");
const text = picker.form.elements.text;
const hint = document.getElementById("reply-hint");
let chosen = [];
let toFill = [];

const edited = () => text.dispatchEvent(new Event("input"));
const stillToFill = () => (toFill.length ? `Not known here, so fill in or remove: ${toFill.join(", ")}` : "");

export function warn(words) {
  hint.textContent = words;
}

export const chosenFiles = () => chosen;

// The input holds only the last choice, so the whole list is put back into it.
export function keepFiles(files) {
  const held = new DataTransfer();
  for (const file of (chosen = files)) held.items.add(file);
  picker.files = held.files;
  document.getElementById("chosen-files").replaceChildren(...chosen.map(listed));
  edited();
}

function listed(file) {
  const item = document.createElement("li");
  const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
  remove.ariaLabel = `Remove ${file.name}`;
  remove.addEventListener("click", () => {
    keepFiles(chosen.filter((each) => each !== file));
    document.getElementById("attach").focus();
  });
  item.append(file.name, remove);
  return item;
}

export function insert(words) {
  text.setRangeText(words, text.selectionStart, text.selectionEnd, "end");
  text.focus();
  edited();
}

document.getElementById("attach").addEventListener("click", () => picker.click());

// The admin theme's own listener, which this stops, writes a file's name into the nearest text field.
picker.addEventListener("change", (event) => {
  event.stopImmediatePropagation();
  const added = [...picker.files].filter((file) => !chosen.includes(file));
  const all = [...chosen, ...added];
  const bytes = all.reduce((sum, file) => sum + file.size, 0);
  const fits = all.length <= picker.dataset.maxFiles && bytes <= picker.dataset.maxBytes;
  warn(fits ? stillToFill() : `Not attached: ${added.map((file) => file.name).join(", ")}. ${picker.dataset.limits}`);
  keepFiles(fits ? all : chosen);
}, { capture: true });
picker.addEventListener("cancel", () => keepFiles(chosen));

// The server fills in the variables now, since a guest may have proved more since the page loaded.
document.getElementById("saved-reply")?.addEventListener("change", async ({ target }) => {
  const address = `${target.dataset.url}?reply=${target.value}`;
  target.value = "";
  const saved = await fetch(address).then((response) => response.json()).catch(() => null);
  if (!saved) return warn("The saved reply could not be loaded. Try again, or reload the page.");
  const start = text.selectionStart;
  insert(saved.text);
  toFill = saved.unfilled;
  warn(stillToFill());
  const first = text.value.indexOf(toFill[0], start);
  if (toFill.length) text.setSelectionRange(first, first + toFill[0].length);
});

text.addEventListener("input", () => {
  const left = toFill.filter((each) => text.value.includes(each));
  if (left.length === toFill.length) return;
  toFill = left;
  warn(stillToFill());
});
