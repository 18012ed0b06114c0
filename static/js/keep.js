// A text area marked data-keep keeps its text while the reader moves between a change's
// tabs. Sending its form forgets it: if that is refused, the server shows it again.
for (const area of document.querySelectorAll("textarea[data-keep]")) {
  const key = `featreg ${area.dataset.keep}`;
  area.value ||= sessionStorage.getItem(key) ?? "";
  const keep = () => sessionStorage.setItem(key, area.value);
  keep();
  area.addEventListener("input", keep);
  area.form.addEventListener("submit", () => sessionStorage.removeItem(key));
}
