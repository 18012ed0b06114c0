/**
 * Asks the server for part of a page. The server renders it, so that words and rules stay in one place.
 * @param {string | URL} url
 * @param {RequestInit} [options]
 * @returns {Promise<DocumentFragment | null>} null if the request was superseded, failed or was refused
 */
export async function fetchFragment(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, headers: { "X-Fragment": "1" } });
    if (!response.ok || response.redirected) return null;
    const template = document.createElement("template");
    template.innerHTML = await response.text();
    return template.content;
  } catch {
    return null;
  }
}

/**
 * A part that holds controls has a fingerprint in data-live. It is redrawn only when that changes, so that typing
 * is not lost. Any other part is redrawn when its markup differs.
 * @param {HTMLElement} part
 * @param {HTMLElement} freshPart
 * @returns {boolean}
 */
function needsRedrawing(part, freshPart) {
  if (part.dataset.live) {
    return part.dataset.live !== freshPart.dataset.live;
  }
  return part.innerHTML !== freshPart.innerHTML;
}

/**
 * Brings the parts that are marked data-live up to date.
 * @param {HTMLElement} root
 * @param {DocumentFragment} fresh
 */
export function mergeLiveParts(root, fresh) {
  const focused = document.activeElement;
  for (const part of root.querySelectorAll("[data-live]")) {
    if (!part.isConnected) continue; // it was inside a part that has just been redrawn
    const freshPart = fresh.getElementById(part.id);
    if (freshPart && needsRedrawing(part, freshPart)) {
      part.dataset.live = freshPart.dataset.live;
      part.replaceChildren(...freshPart.childNodes);
    }
  }
  if (!focused.isConnected) {
    document.getElementById(focused.id)?.focus();
  }
}

/**
 * Runs a task once typing pauses, and aborts the run before it.
 * @param {(signal: AbortSignal) => void} task
 * @returns {() => void}
 */
export function whenTypingPauses(task) {
  const pauseMilliseconds = 120;
  let timer = 0;
  let running = new AbortController();
  return () => {
    clearTimeout(timer);
    running.abort();
    running = new AbortController();
    timer = setTimeout(task, pauseMilliseconds, running.signal);
  };
}
