// A list's header box ticks every row, and the bar of bulk actions counts the ticks.
const form = document.getElementById("selection");
form?.addEventListener("change", ({ target }) => {
  const all = document.getElementById("select-page");
  /** @type {HTMLInputElement[]} */
  const boxes = [...form.querySelectorAll("input[name=id]")];
  if (target === all) for (const box of boxes) box.checked = all.checked;
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  document.getElementById("selected-count").textContent = String(ticked);
});
