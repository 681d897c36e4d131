// The saved replies and the attached files of a reply box, on a conversation's or a ticket's page.

const picker = document.getElementById("files");
const text = picker.form.elements.text;
const hint = document.getElementById("reply-hint");
let chosen = [];

const edited = () => text.dispatchEvent(new Event("input"));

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

picker.addEventListener("change", () => {
  const added = [...picker.files].filter((file) => !chosen.includes(file));
  const all = [...chosen, ...added];
  const bytes = all.reduce((sum, file) => sum + file.size, 0);
  const fits = all.length <= picker.dataset.maxFiles && bytes <= picker.dataset.maxBytes;
  warn(fits ? "" : `Not attached: ${added.map((file) => file.name).join(", ")}. ${picker.dataset.limits}`);
  keepFiles(fits ? all : chosen);
});
picker.addEventListener("cancel", () => keepFiles(chosen));

document.getElementById("saved-reply")?.addEventListener("change", ({ target }) => {
  insert(target.value);
  target.value = "";
});
