// A button marked data-copy copies the element that it names. Browsers offer no clipboard
// on plain HTTP, so the text is also selected, ready for Ctrl-C.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  if (!isSecureContext) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = button.dataset.copied;
});
