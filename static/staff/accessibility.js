// Makes the admin theme's own controls work with a keyboard and a screen reader.

// The admin theme's folding headings answer only to a mouse.
addEventListener("DOMContentLoaded", () => {
  for (const heading of document.querySelectorAll("#nav-sidebar-apps [x-data] > h2")) {
    heading.role = "button";
    heading.tabIndex = 0;
    heading.setAttribute("x-bind:aria-expanded", "navigationOpen");
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      heading.click();
    });
  }
});

// Select2 names neither its search boxes nor an empty choice, and puts a span straight into a list.
addEventListener("DOMContentLoaded", () => {
  if (!document.querySelector(".admin-autocomplete")) return;

  function mend() {
    for (const box of document.querySelectorAll(".select2-search__field")) {
      const select = box.closest(".select2")?.previousElementSibling;
      box.ariaLabel = select?.labels?.[0]?.textContent.trim() ?? "Search";
    }
    for (const choice of document.querySelectorAll(".select2-selection--single, .select2-selection--single [role=textbox]")) {
      choice.ariaLabel = choice.closest(".select2").previousElementSibling?.labels?.[0]?.textContent.trim() ?? "Choice";
    }
    for (const clear of document.querySelectorAll("ul > .select2-selection__clear")) {
      clear.ariaHidden = "true"; // it answers only to a mouse, and Backspace removes choices too
    }
    for (const open of document.querySelectorAll(".select2-selection[aria-owns]")) {
      open.setAttribute("aria-controls", open.getAttribute("aria-owns"));
    }
  }

  new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
  mend();
});
