// Small comforts that any page can use. Listeners sit on the document, so they also cover parts that are redrawn.

/** @param {MouseEvent} event */
function closeMenusOnClickElsewhere({ target }) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    menu.open = menu.contains(target);
  }
}

/** @param {KeyboardEvent} event */
function closeMenuOnEscape({ key }) {
  /** @type {HTMLDetailsElement | null} */
  const menu = document.querySelector("details.menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
}

const doubleClickMilliseconds = 1500;
/** @type {WeakMap<HTMLFormElement, number>} */
const submittedAt = new WeakMap();

/**
 * A double click must not open two changes.
 * @param {SubmitEvent} event
 */
function ignoreSecondSubmit(event) {
  if (event.defaultPrevented) return;
  const form = event.target;
  if (submittedAt.has(form) && event.timeStamp - submittedAt.get(form) < doubleClickMilliseconds) {
    event.preventDefault();
    return;
  }
  submittedAt.set(form, event.timeStamp);
}

// On a phone the navigation is one row that scrolls, so the current entry may be out of sight.
function scrollToCurrentEntry() {
  /** @type {HTMLAnchorElement | null} */
  const current = document.querySelector(".sidebar [aria-current]");
  current?.closest("div").scrollTo({ left: current.offsetLeft - innerWidth / 3 });
}

// The address holds a list's filters. On Back the browser would put in those that led away from it, even folded ones.
function showFiltersOfAddress() {
  for (const form of document.querySelectorAll("main form[role=search]")) {
    form.setAttribute("autocomplete", "off");
    form.reset();
  }
}

window.addEventListener("pageshow", (event) => event.persisted && showFiltersOfAddress());
document.addEventListener("click", closeMenusOnClickElsewhere);
document.addEventListener("keydown", closeMenuOnEscape);
document.addEventListener("submit", ignoreSecondSubmit);
showFiltersOfAddress();
scrollToCurrentEntry();
