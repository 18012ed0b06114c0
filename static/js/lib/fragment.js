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
 * Brings the parts marked data-live up to date. A part that holds controls says in
 * data-live what decides its shape, and is left alone until that changes.
 * @param {HTMLElement} root
 * @param {DocumentFragment} fresh
 */
export function mergeLiveParts(root, fresh) {
  const focused = document.activeElement;
  for (const part of root.querySelectorAll("[data-live]")) {
    const next = part.isConnected && fresh.getElementById(part.id);
    if (next && (part.dataset.live ? part.dataset.live !== next.dataset.live : part.innerHTML !== next.innerHTML)) {
      part.dataset.live = next.dataset.live;
      part.replaceChildren(...next.childNodes);
    }
  }
  if (!focused.isConnected) document.getElementById(focused.id)?.focus();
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
