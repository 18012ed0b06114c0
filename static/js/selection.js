// A list's header box ticks every row, and the bar of bulk actions counts the ticks. "All that match" ticks every
// row too, and then stands for all but those that are unticked.

/** @type {HTMLFormElement | null} */
const form = document.querySelector("form#selection:has(.bulk-bar)");
/** @type {HTMLInputElement} */
const headerBox = form?.querySelector("#select-page");
/** @type {HTMLInputElement | null} */
const allBox = form?.querySelector("input[name=all]");
/** @type {HTMLInputElement[]} */
const rowBoxes = [...(form?.querySelectorAll("input[name=id]:enabled") ?? [])];

const untickedBoxes = () => rowBoxes.filter((box) => !box.checked);

function showCount() {
  const unticked = untickedBoxes().length;
  headerBox.checked = unticked === 0;
  headerBox.indeterminate = unticked > 0 && unticked < rowBoxes.length;
  const offered = allBox?.checked ? Number(allBox.dataset.total) : rowBoxes.length;
  document.getElementById("selected-count").textContent = String(offered - unticked);
}

/** @param {Event} event */
function updateSelection({ target }) {
  if (target === headerBox || (target === allBox && allBox.checked)) {
    for (const box of rowBoxes) {
      box.checked = target.checked;
    }
  }
  if (allBox && untickedBoxes().length === rowBoxes.length) {
    allBox.checked = false; // the bar is hidden now, and would keep it out of sight
  }
  showCount();
}

/** @param {FormDataEvent} event */
function addExceptions({ formData }) {
  if (!allBox?.checked) return;
  for (const box of untickedBoxes()) {
    formData.append("except", box.value);
  }
}

if (form) {
  form.addEventListener("change", updateSelection);
  form.addEventListener("formdata", addExceptions);
  window.addEventListener("pageshow", showCount); // Back brings the ticks back
}
