// Django answers a form with too many files with a bare "Bad Request", so it is stopped here.
document.addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.mostFiles);
  if (!most) return;
  const advice = `Choose up to ${most} files at a time.`;
  target.setCustomValidity(target.files.length > most ? advice : "");
  target.reportValidity();
});
