// A button marked data-copy copies the text of the element that it names.

/** @param {MouseEvent} event */
async function copyOnClick(event) {
  /** @type {HTMLButtonElement | null} */
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  // Browsers offer no clipboard on plain HTTP, so the text is also selected, ready for Ctrl-C.
  getSelection().selectAllChildren(source);
  if (!isSecureContext) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = button.dataset.copied;
}

document.addEventListener("click", copyOnClick);
