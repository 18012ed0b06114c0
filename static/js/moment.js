// Planned times are shown and typed in the reader's time zone, which the server cannot know.

// The text is in a shadow root, so that a live part still equals what the server sends.
customElements.define(
  "local-time",
  class extends HTMLElement {
    connectedCallback() {
      const style = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" };
      const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
      root.textContent = new Date(this.getAttribute("datetime")).toLocaleString(document.documentElement.lang, style);
    }
  },
);

document.addEventListener("formdata", ({ target, formData }) => {
  for (const input of target.querySelectorAll("input[type=datetime-local]")) {
    if (input.value) formData.set(`${input.name}_instant`, new Date(input.value).toISOString());
  }
});
