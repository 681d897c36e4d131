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
