// The buttons of a feature set's form edit its members without a new page, and its rows can be dragged.
// The server makes each edit, as it does without scripts.
import { fetchFragment, mergeLiveParts } from "./lib/fragment.js";

const buttonField = "members.do";
/** What is sent in place of a button when a place was typed, or a row was dropped. */
const typedPlace = "place";

/**
 * Shows the server's answer to an edit.
 * @param {HTMLFormElement} form
 * @param {DocumentFragment} fresh
 * @param {string} sentPasted what the box of the pasted list held when the edit was sent
 */
function redraw(form, fresh, sentPasted) {
  const focused = document.activeElement;
  const pasted = form.elements["members.pasted"];
  if (pasted.value === sentPasted) {
    pasted.value = fresh.getElementById(pasted.id).value;
  }
  document.getElementById("members").dataset.live = "stale"; // a typed place may have moved nothing
  mergeLiveParts(form, fresh);
  if (!focused.isConnected && !document.getElementById(focused.id)) {
    document.getElementById("members-title").focus();
  }
  // As typing, the edit is kept, and it drops the answers to earlier typing, which knew the old members.
  form.elements.registrations.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {HTMLFormElement} form
 * @param {string} button
 */
async function edit(form, button) {
  const sentPasted = form.elements["members.pasted"].value;
  const fields = new URLSearchParams(new FormData(form));
  fields.append(buttonField, button);
  const { fresh } = await fetchFragment(form.action, { method: "POST", body: fields });
  if (fresh) {
    redraw(form, fresh, sentPasted);
    return;
  }
  // A whole page can say what went wrong.
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: buttonField, value: button }));
  form.submit();
}

/**
 * Each edit starts from the answer to the one before, so they go one at a time. Proposing waits for them all.
 * @param {HTMLFormElement} form
 */
function queueEdits(form) {
  let queue = Promise.resolve();
  let waiting = 0;
  const enqueue = (button) => {
    waiting++;
    queue = queue.then(() => edit(form, button)).finally(() => waiting--);
  };
  form.addEventListener("submit", (event) => {
    const { submitter } = event;
    if (submitter?.name === buttonField) {
      event.preventDefault();
      enqueue(submitter.value);
    } else if (waiting > 0 && !event.defaultPrevented) {
      event.preventDefault();
      queue.then(() => form.requestSubmit(submitter));
    }
  });
  form.addEventListener("change", ({ target }) => {
    if (target.matches("input.place")) enqueue(typedPlace);
  });
}

/**
 * Dropping a row on another types that one's place for it.
 * @param {HTMLElement} list
 */
function allowDragging(list) {
  /** @type {HTMLLIElement | null} */
  let dragged = null;
  const placeOf = (row) => row.querySelector("input.place");
  const unmark = () => list.querySelector("[data-drop]")?.removeAttribute("data-drop");
  list.addEventListener("dragstart", (event) => {
    if (!event.target.matches?.(".grip")) return;
    dragged = event.target.closest("li");
    event.dataTransfer.effectAllowed = "move";
    event.dataTransfer.setDragImage(dragged, 0, 0);
  });
  list.addEventListener("dragover", (event) => {
    const row = event.target.closest(".member-rows > li");
    if (!dragged || !row) return;
    event.preventDefault();
    unmark();
    row.dataset.drop = Number(placeOf(row).value) > Number(placeOf(dragged).value) ? "after" : "before";
  });
  list.addEventListener("drop", (event) => {
    const row = event.target.closest(".member-rows > li");
    if (!dragged || !row) return;
    event.preventDefault();
    placeOf(dragged).value = placeOf(row).value;
    placeOf(dragged).dispatchEvent(new Event("change", { bubbles: true }));
  });
  list.addEventListener("dragend", () => {
    dragged = null;
    unmark();
  });
}

const list = document.querySelector(".set-editor #members");
if (list) {
  queueEdits(list.closest("form"));
  allowDragging(list);
}
