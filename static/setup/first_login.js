// The link's secret follows its "#", which a browser never sends, so it is copied into the form.
function takeSecret() {
  const form = document.getElementById("first-login");
  if (!location.hash) return;
  form.secret.value = location.hash.slice(1);
  form.hidden = false;
  document.getElementById("no-link").hidden = true;
  form.username.focus();
}

takeSecret();
addEventListener("hashchange", takeSecret);
