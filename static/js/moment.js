// Planned times are shown and typed in the reader's time zone, which the server cannot know.

/** @type {Intl.DateTimeFormatOptions} */
const timeFormat = {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
};

// The text goes in a shadow root. A live part then still equals what the server sends, and is not redrawn in vain.
class LocalTime extends HTMLElement {
  connectedCallback() {
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    const time = new Date(this.getAttribute("datetime"));
    root.textContent = time.toLocaleString(document.documentElement.lang, timeFormat);
  }
}

/**
 * Sends each typed time also as an instant, in a second field.
 * @param {FormDataEvent} event
 */
function addInstants(event) {
  for (const input of event.target.querySelectorAll("input[type=datetime-local]")) {
    if (input.value) {
      event.formData.set(`${input.name}_instant`, new Date(input.value).toISOString());
    }
  }
}

customElements.define("local-time", LocalTime);
document.addEventListener("formdata", addInstants);
