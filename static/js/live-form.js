// A form marked data-live-form is sent to the server as one types, and the parts of it
// marked data-live are brought up to date.
import { fetchFragment, mergeLiveParts, whenTypingPauses } from "./lib/fragment.js";

/**
 * @param {HTMLFormElement} form
 * @param {DocumentFragment} fresh
 */
function merge(form, fresh) {
  mergeLiveParts(form, fresh);
  for (const control of fresh.querySelectorAll("[aria-describedby]")) {
    const shown = document.getElementById(control.id);
    shown?.setAttribute("aria-invalid", control.getAttribute("aria-invalid") ?? "false");
    if (control.placeholder) shown?.setAttribute("placeholder", control.placeholder);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 * @param {HTMLButtonElement | null} button
 */
async function refresh(form, signal, button) {
  const body = new URLSearchParams(new FormData(form));
  if (button?.name) body.append(button.name, button.value);
  const url = new URL(form.action);
  const posts = form.method === "post";
  if (!posts) url.search = body;
  const fresh = await fetchFragment(url, posts ? { method: "POST", body, signal } : { signal });
  if (fresh) merge(form, fresh);
}

for (const form of document.querySelectorAll("form[data-live-form]")) {
  /** @type {HTMLButtonElement | null} */
  let pressed = null;
  const schedule = whenTypingPauses((signal) => refresh(form, signal, pressed));
  form.addEventListener("input", () => {
    pressed = null;
    schedule();
  });
  form.addEventListener("submit", (event) => {
    if (!event.submitter?.hasAttribute("data-refresh")) return;
    event.preventDefault();
    pressed = event.submitter;
    schedule();
  });
}
