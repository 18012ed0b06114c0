import { fetchFragment, mergeLiveParts } from "./fragment.js";

/**
 * Controls stay in place, so that typing goes on. Only what the server says about them is updated.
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
    if ("keepAs" in control.dataset) {
      shown.dataset.keepAs = control.dataset.keepAs;
    }
  }
}

/**
 * A failure replaces each part that is marked data-answer, since what that holds is for other typing.
 * @param {HTMLFormElement} form
 * @param {Element} failure
 */
function showFailure(form, failure) {
  const answers = form.querySelectorAll("[data-answer]");
  for (const answer of answers) {
    answer.replaceChildren(failure.cloneNode(true));
  }
  if (answers.length === 0) {
    form.prepend(failure);
  }
}

/**
 * Sends fields as the form would, and brings its live parts up to date.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} fields
 * @param {AbortSignal} [signal]
 */
export async function refreshForm(form, fields, signal) {
  const url = new URL(form.action);
  const options = { signal };
  if (form.method === "post") {
    Object.assign(options, { method: "POST", body: fields });
  } else {
    url.search = fields.toString();
  }
  const { fresh, failure } = await fetchFragment(url, options);
  if (signal?.aborted) return;
  form.querySelector(":scope > .failure")?.remove();
  if (failure) {
    showFailure(form, failure);
    return;
  }
  updateControls(fresh);
  mergeLiveParts(form, fresh);
}
