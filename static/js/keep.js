// What is typed into a form that posts is kept until the server accepts it. So it outlasts Back, a reload, an ended
// session and an outage. It stays in this tab's session storage, for the person who typed it.
//
// Passwords, files and controls marked data-secret are never stored. Of a control marked data-keep-as, only that
// text is: the server's copy with the secrets masked. Of the hidden fields, only those marked data-keep are.
import { refreshForm } from "./lib/form.js";
import { wordsOf } from "./lib/fragment.js";

/** @typedef {{user: string, fields: [string, string][], sent?: boolean}} Typing */
/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const keyPrefix = "featreg typed ";
// This is models.Mask, so a form that comes back with it keeps the stored password.
const mask = "********";
const passwordInURL = /(:\/\/[^\s/:@]*:)[^\s/]*@/g;
const { user, outcome, address } = document.body.dataset;
/** The forms that have been looked at. A live update may bring new ones. */
const known = new WeakSet();
/** The forms that hold typing. */
const typedIn = new WeakSet();

/** @param {HTMLFormElement} form */
const keyOf = (form) => keyPrefix + form.getAttribute("action");
const allKeys = () => Object.keys(sessionStorage).filter((key) => key.startsWith(keyPrefix));
/** @type {(key: string) => Typing | null} */
const load = (key) => JSON.parse(sessionStorage.getItem(key));
/** @param {Control} control */
const isTickable = (control) => control.type === "checkbox" || control.type === "radio";

/**
 * @param {string} key
 * @param {Typing} typing
 */
function store(key, typing) {
  try {
    sessionStorage.setItem(key, JSON.stringify(typing));
  } catch {
    sessionStorage.removeItem(key); // the storage is full, and older typing must not pass for the latest
  }
}

/**
 * @param {HTMLFormElement} form
 * @returns {Control[]}
 */
function keptControls(form) {
  const never = "[data-secret], [type=password], [type=file], [type=hidden]:not([data-keep])";
  return [...form.querySelectorAll(`:is(input, textarea, select)[name]:not(${never})`)];
}

/**
 * @param {HTMLFormElement} form
 * @returns {[string, string][]}
 */
function fieldsOf(form) {
  return keptControls(form)
    .filter((control) => control.checked || !isTickable(control))
    .map((control) => [control.name, control.dataset.keepAs ?? control.value.replace(passwordInURL, `$1${mask}@`)]);
}

/** @param {HTMLFormElement} form */
function save(form) {
  typedIn.add(form);
  store(keyOf(form), { user, fields: fieldsOf(form) });
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} fields
 */
function fill(form, fields) {
  const filled = [];
  for (const control of keptControls(form)) {
    const values = fields.getAll(control.name);
    if (isTickable(control)) {
      control.checked = values.includes(control.value);
      continue;
    }
    const value = values[filled.filter((name) => name === control.name).length];
    filled.push(control.name);
    const isOffered = !control.options || [...control.options].some((option) => option.value === value);
    if (value === undefined || !isOffered) continue;
    control.value = value;
    if ("keepAs" in control.dataset) {
      control.dataset.keepAs = value;
    }
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Typing} typing
 */
function restore(form, typing) {
  if (JSON.stringify(typing.fields) === JSON.stringify(fieldsOf(form))) return;
  const fields = new URLSearchParams(typing.fields);
  fill(form, fields);
  typedIn.add(form);
  form.prepend(wordsOf("kept"));
  form.closest("details")?.setAttribute("open", "");
  if (form.hasAttribute("data-live-form")) {
    // The server draws the controls that depend on what was chosen.
    fields.set("csrf", form.elements.csrf.value);
    refreshForm(form, fields);
  }
}

/** @param {string[]} refused the keys of forms that the server has just drawn again, with their typing */
function visitForms(refused = []) {
  for (const form of document.querySelectorAll("main form[method=post]")) {
    if (known.has(form)) {
      if (typedIn.has(form)) save(form);
      continue;
    }
    known.add(form);
    if (keptControls(form).length === 0) continue;
    // On Back the browser would put old values beside the new state, which would then seem to have been seen.
    form.setAttribute("autocomplete", "off");
    const typing = load(keyOf(form));
    if (refused.includes(keyOf(form))) {
      save(form);
    } else if (typing) {
      restore(form, typing);
    }
  }
}

/**
 * Drops what the server has accepted, and what someone else typed.
 * @returns {string[]} the keys of what it has refused
 */
function settleSentForms() {
  const refused = [];
  for (const key of allKeys()) {
    const typing = load(key);
    if ((user && typing.user !== user) || (typing.sent && outcome === "accepted")) {
      sessionStorage.removeItem(key);
    } else if (typing.sent) {
      store(key, { ...typing, sent: false });
      if (outcome === "refused") refused.push(key);
    }
  }
  return refused;
}

/** @param {Event} event */
function saveOnInput({ target }) {
  const form = target.closest("main form[method=post]");
  if (form && keptControls(form).includes(target)) save(form);
}

/** @param {SubmitEvent} event */
function noteSubmit({ target: form, submitter, defaultPrevented }) {
  if (defaultPrevented) return;
  if (submitter?.hasAttribute("data-sign-out")) {
    allKeys().forEach((key) => sessionStorage.removeItem(key));
  } else if (typedIn.delete(form)) {
    store(keyOf(form), { user, fields: fieldsOf(form), sent: true });
  }
}

/** @param {MouseEvent} event */
function discardOnClick({ target }) {
  const pressed = target.closest("form [data-discard]");
  if (!pressed) return;
  const form = pressed.closest("form");
  typedIn.delete(form);
  sessionStorage.removeItem(keyOf(form));
  if (pressed instanceof HTMLButtonElement) location.reload();
}

// The answer to a form takes the address of its page, so that neither Reload nor Back sends the form again.
if (address) history.replaceState(null, "", address + location.hash);
const refused = settleSentForms();
if (user) {
  visitForms(refused);
  document.addEventListener("input", saveOnInput);
  document.addEventListener("redrawn", () => visitForms());
  document.addEventListener("submit", noteSubmit);
  document.addEventListener("click", discardOnClick);
}
