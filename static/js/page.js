// Small comforts that any page can use. Listeners sit on the document, so they also cover fragments.

// A relative time shows the exact local time on hover.
document.addEventListener("mouseover", ({ target }) => {
  if (target instanceof HTMLTimeElement) {
    target.title = new Date(target.dateTime).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "long" });
  }
});

// A menu closes on Escape, or on a click elsewhere.
document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
});
document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector("details.menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A double click must not open two changes.
const resubmitMilliseconds = 1500;
/** @type {WeakMap<HTMLFormElement, number>} */
const submittedAt = new WeakMap();
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if (event.timeStamp - (submittedAt.get(form) ?? -Infinity) < resubmitMilliseconds) event.preventDefault();
  else submittedAt.set(form, event.timeStamp);
});

// On a phone the navigation is one scrolling row.
const current = document.querySelector(".sidebar [aria-current]");
current?.closest("div").scrollTo({ left: current.offsetLeft - innerWidth / 3 });
