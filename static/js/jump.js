// The jump box suggests items and pages as one types. Without this script it is a search form.
import { fetchFragment, whenTypingPauses } from "./lib/fragment.js";

/** @type {HTMLInputElement | null} */
const input = document.querySelector("#jump");
/** @type {HTMLElement | null} */
const list = document.querySelector("#jump-list");

/** @param {Element | undefined} chosen the suggestion to highlight, if any */
function highlight(chosen) {
  for (const option of list.children) {
    option.setAttribute("aria-selected", String(option === chosen));
  }
  input.setAttribute("aria-activedescendant", chosen?.id ?? "");
}

/** @param {boolean} open */
function setOpen(open) {
  list.hidden = !open;
  input.setAttribute("aria-expanded", String(open));
  highlight(undefined);
}

/** @param {AbortSignal} signal */
async function suggest(signal) {
  const query = new URLSearchParams({ q: input.value });
  const { fresh, failure } = await fetchFragment(`${input.form.action}?${query}`, { signal });
  if (signal.aborted) return;
  list.replaceChildren(fresh ?? failure);
  setOpen(list.children.length > 0 && document.activeElement === input);
}

/** @param {KeyboardEvent} event */
function chooseWithKeys(event) {
  if (event.isComposing || list.hidden) return; // an input method uses these keys too
  const options = [...list.children];
  const at = options.findIndex((option) => option.getAttribute("aria-selected") === "true");
  if (event.key === "ArrowDown") {
    highlight(options[(at + 1) % options.length]);
  } else if (event.key === "ArrowUp") {
    highlight(at > 0 ? options[at - 1] : options.at(-1));
  } else if (event.key === "Enter" && at >= 0) {
    options[at].click();
  } else if (event.key === "Escape") {
    setOpen(false);
  } else {
    return;
  }
  event.preventDefault();
}

/**
 * Ctrl-K or Cmd-K leads to the jump box. "/" leads to the page's own search, if it has one.
 * @param {KeyboardEvent} event
 * @returns {HTMLInputElement | null} null if the key is no shortcut
 */
function targetOfShortcut(event) {
  if (event.ctrlKey || event.metaKey) {
    return event.key === "k" ? input : null;
  }
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return null;
  return document.querySelector("main input[type=search]") ?? input;
}

/** @param {KeyboardEvent} event */
function followShortcut(event) {
  const target = targetOfShortcut(event);
  if (!target) return;
  event.preventDefault();
  target.focus();
  target.select();
}

if (input) {
  input.addEventListener("input", whenTypingPauses(suggest));
  input.addEventListener("keydown", chooseWithKeys);
  input.addEventListener("blur", () => setOpen(false));
  // Pressing a suggestion must not take the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("keydown", followShortcut);
}
