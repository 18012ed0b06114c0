// A list's header box ticks every row, and the bar of bulk actions counts the ticks.

/** @param {Event} event */
function updateSelection(event) {
  /** @type {HTMLInputElement} */
  const headerBox = document.querySelector("#select-page");
  /** @type {HTMLInputElement[]} */
  const rowBoxes = [...event.currentTarget.querySelectorAll("input[name=id]")];
  if (event.target === headerBox) {
    for (const box of rowBoxes) {
      box.checked = headerBox.checked;
    }
  }
  const ticked = rowBoxes.filter((box) => box.checked).length;
  headerBox.checked = ticked === rowBoxes.length;
  headerBox.indeterminate = ticked > 0 && !headerBox.checked;
  document.getElementById("selected-count").textContent = String(ticked);
}

document.getElementById("selection")?.addEventListener("change", updateSelection);
