// A form marked data-live-form is sent to the server as one types, and its parts that are marked data-live are
// brought up to date.
import { refreshForm } from "./lib/form.js";
import { whenTypingPauses } from "./lib/fragment.js";

/** @param {HTMLFormElement} form */
function makeLive(form) {
  /** @type {HTMLButtonElement | null} */
  let pressed = null;
  const refreshSoon = whenTypingPauses((signal) => {
    const fields = new URLSearchParams(new FormData(form));
    if (pressed?.name) {
      fields.append(pressed.name, pressed.value);
    }
    refreshForm(form, fields, signal);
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
