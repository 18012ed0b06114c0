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
