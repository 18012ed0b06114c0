// A form marked data-live-form is sent to the server as one types, and its parts that are marked data-live are
// brought up to date.
import { fetchFragment, mergeLiveParts, whenTypingPauses } from "./lib/fragment.js";

/**
 * Controls stay in place, so that typing goes on. Only their error state and their placeholder are updated.
 * @param {DocumentFragment} fresh
 */
function updateControls(fresh) {
  for (const control of fresh.querySelectorAll("[aria-describedby]")) {
    const shown = document.getElementById(control.id);
    if (!shown) continue;
    shown.setAttribute("aria-invalid", control.getAttribute("aria-invalid") ?? "false");
    if (control.placeholder) {
      shown.setAttribute("placeholder", control.placeholder);
    }
  }
}

/**
 * Sends a form as the browser would, but asks for its fields in place of a page.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} pressed
 * @param {AbortSignal} signal
 * @returns {Promise<DocumentFragment | null>}
 */
function send(form, pressed, signal) {
  const fields = new URLSearchParams(new FormData(form));
  if (pressed?.name) {
    fields.append(pressed.name, pressed.value);
  }
  const url = new URL(form.action);
  if (form.method === "post") {
    return fetchFragment(url, { method: "POST", body: fields, signal });
  }
  url.search = fields.toString();
  return fetchFragment(url, { signal });
}

/** @param {HTMLFormElement} form */
function makeLive(form) {
  /** @type {HTMLButtonElement | null} */
  let pressed = null;
  const refreshSoon = whenTypingPauses(async (signal) => {
    const fresh = await send(form, pressed, signal);
    if (!fresh) return;
    mergeLiveParts(form, fresh);
    updateControls(fresh);
  });
  form.addEventListener("input", () => {
    pressed = null;
    refreshSoon();
  });
  // A button marked data-refresh only shows the form again, which needs no new page.
  form.addEventListener("submit", (event) => {
    if (!event.submitter?.hasAttribute("data-refresh")) return;
    event.preventDefault();
    pressed = event.submitter;
    refreshSoon();
  });
}

for (const form of document.querySelectorAll("form[data-live-form]")) {
  makeLive(form);
}
