// It is longer than any wait of the server's own.
const patienceMilliseconds = 60_000;

/**
 * Returns a copy of what one of the layout's templates holds.
 * @param {string} id
 * @returns {Element}
 */
export function wordsOf(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/**
 * Asks the server for part of a page. The server renders it, so that words and rules stay in one place.
 * The caller puts a failure where the answer would have been, unless it has aborted the request itself.
 * @param {string | URL} url
 * @param {RequestInit} [options]
 * @returns {Promise<{fresh?: DocumentFragment, status?: number, failure?: Element}>} fresh or failure
 */
export async function fetchFragment(url, options = {}) {
  const signal = AbortSignal.any([AbortSignal.timeout(patienceMilliseconds), options.signal].filter(Boolean));
  try {
    const response = await fetch(url, { ...options, signal, redirect: "error", headers: { "X-Fragment": "1" } });
    const template = document.createElement("template");
    template.innerHTML = await response.text();
    if (response.ok) return { fresh: template.content, status: response.status };
    // Any other refusal is a proxy's.
    return { failure: template.content.querySelector(".failure") ?? wordsOf("unanswered") };
  } catch {
    return { failure: wordsOf("unanswered") };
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
 * Brings the parts that are marked data-live up to date, and tells other scripts with the event "redrawn".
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
  document.dispatchEvent(new Event("redrawn"));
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
