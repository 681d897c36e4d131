// A fact in the reply opens the data of the step that observed it.
document.addEventListener("click", ({ target }) => {
  const fact = target.closest("a.fact");
  const data = fact && document.querySelector(`${fact.hash} details`);
  if (data) data.open = true;
});
