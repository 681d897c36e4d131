// Clicking a fact in the reply expands the data of the step that it came from.
document.addEventListener("click", ({ target }) => {
  const fact = target.closest("a.fact");
  const data = fact && document.querySelector(`${fact.hash} details`);
  if (data) data.open = true;
});
