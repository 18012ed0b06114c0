// A text area marked data-keep keeps its text while the reader moves between a change's tabs.

/** @param {HTMLTextAreaElement} area */
function keepText(area) {
  const key = `featreg ${area.dataset.keep}`;
  const save = () => sessionStorage.setItem(key, area.value);
  if (area.value === "") {
    area.value = sessionStorage.getItem(key) ?? "";
  }
  save();
  area.addEventListener("input", save);
  // If the form is refused, the server shows the text again.
  area.form.addEventListener("submit", () => sessionStorage.removeItem(key));
}

for (const area of document.querySelectorAll("textarea[data-keep]")) {
  keepText(area);
}
