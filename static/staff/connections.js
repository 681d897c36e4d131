// Asks before settings are removed, shows that a test is under way, and goes to a refused field.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  else if (button?.dataset.busy) button.textContent = button.dataset.busy;
});
document.querySelector(".connections [aria-invalid]")?.focus();
