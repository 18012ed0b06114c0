// A page with a #watch link follows what other people do. A request to the link's data-url waits until something
// has happened. The page is then fetched again from the link's href, and its live parts are brought up to date.
import { fetchFragment, mergeLiveParts, wordsOf } from "./lib/fragment.js";

// On a busy registry, this is as often as a page is drawn again.
const restMilliseconds = 500;
const retryMilliseconds = 5000;

/** @type {HTMLAnchorElement | null} */
const watch = document.querySelector("a#watch");
let following = new AbortController();

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Waits for one write, and shows what it did.
 * @param {AbortSignal} signal
 * @param {boolean} isBehind whether the last try failed, so that there is nothing to wait for
 * @returns {Promise<Element | undefined>} why it failed, if it did
 */
async function followOnce(signal, isBehind) {
  if (!isBehind) {
    const { status, failure } = await fetchFragment(watch.dataset.url, { signal });
    if (failure) return failure;
    if (status === 204) return undefined; // nothing happened
  }
  const { fresh, failure } = await fetchFragment(watch.href, { signal });
  if (failure) return failure;
  watch.dataset.url = fresh.getElementById("watch").dataset.url;
  mergeLiveParts(document.querySelector("main"), fresh);
  return undefined;
}

/** @param {Element | undefined} failure what to say at the top of the page, if anything */
function showFailure(failure) {
  const shown = document.querySelector("main > .failure");
  failure?.querySelector("strong").after(wordsOf("unwatched"));
  if (shown?.textContent === failure?.textContent) return; // or a screen reader would say it at each try
  shown?.remove();
  if (failure) document.querySelector("main").prepend(failure);
}

/** @param {AbortSignal} signal */
async function follow(signal) {
  while (!signal.aborted) {
    const failure = await followOnce(signal, document.querySelector("main > .failure") !== null);
    if (signal.aborted) return;
    showFailure(failure);
    await pause(failure ? retryMilliseconds : restMilliseconds);
  }
}

// A hidden tab lets go of its connection, because browsers open only six to a host.
function followWhileVisible() {
  following.abort();
  following = new AbortController();
  if (!document.hidden) {
    follow(following.signal);
  }
}

if (watch) {
  document.addEventListener("visibilitychange", followWhileVisible);
  followWhileVisible();
}
