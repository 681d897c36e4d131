// What a staff page's buttons and inputs ask for with a data- attribute.

// `data-confirm` asks first, and `data-busy` shows that the form is on its way.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  else if (button?.dataset.busy) button.textContent = button.dataset.busy;
});

// `data-copies` names the element whose text a button copies.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset?.copies) return;
  const source = document.getElementById(button.dataset.copies);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C"; // a page on plain http:// has no clipboard
  }
});

// Django answers a form with too many files with a bare "Bad Request", so it is stopped here.
document.addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.mostFiles);
  if (!most) return;
  const advice = `Choose up to ${most} files at a time.`;
  target.setCustomValidity(target.files.length > most ? advice : "");
  target.reportValidity();
});

// A page of settings that comes back refused opens at the field to correct.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector(".connections [aria-invalid]")?.focus();
});
