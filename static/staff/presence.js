// Shows which colleagues have this page open too. Each poll's answer names them.

const sign = document.getElementById("presence");

document.body.addEventListener("present", ({ detail: { names } }) => {
  const who = new Intl.ListFormat("en-GB").format(names);
  const words = names.length ? `${who} also ${names.length > 1 ? "have" : "has"} this open.` : "";
  if (sign.textContent !== words) sign.textContent = words;
});
