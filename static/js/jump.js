// The jump box suggests items and pages as one types. Without this script it is a search form.
import { fetchFragment, whenTypingPauses } from "./lib/fragment.js";

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 */
function suggest(input, list) {
  /** @param {Element | undefined} option */
  const select = (option) => {
    for (const other of list.children) other.setAttribute("aria-selected", String(other === option));
    input.setAttribute("aria-activedescendant", option?.id ?? "");
  };
  /** @param {boolean} open */
  const show = (open) => {
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    select(undefined);
  };

  input.addEventListener("input", whenTypingPauses(async (signal) => {
    const found = await fetchFragment(`${input.form.action}?${new URLSearchParams({ q: input.value })}`, { signal });
    list.replaceChildren(found ?? "");
    show(list.children.length > 0 && document.activeElement === input);
  }));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || list.hidden) return; // an input method uses these keys too
    const options = [...list.children];
    const at = options.findIndex((option) => option.getAttribute("aria-selected") === "true");
    if (event.key === "ArrowDown") select(options[(at + 1) % options.length]);
    else if (event.key === "ArrowUp") select(options.at(Math.max(at, 0) - 1));
    else if (event.key === "Enter" && at >= 0) options[at].click();
    else if (event.key === "Escape") show(false);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would swallow the click
}

const jump = document.getElementById("jump");
if (jump) {
  suggest(jump, document.getElementById("jump-list"));
  document.addEventListener("keydown", (event) => {
    const modified = event.ctrlKey || event.metaKey;
    let target;
    if (event.key === "k" && modified) target = jump;
    else if (event.key === "/" && !modified && !event.target.matches("input, textarea, select")) {
      target = document.querySelector("main input[type=search]") ?? jump;
    } else return;
    event.preventDefault();
    target.focus();
    target.select();
  });
}
