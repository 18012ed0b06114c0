// A page with a #watch link follows what other people do. A request to the link's data-url waits until something
// has happened. The page is then fetched again from the link's href, and its live parts are brought up to date.
import { fetchFragment, mergeLiveParts } from "./lib/fragment.js";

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
 * @returns {Promise<boolean>} whether the server answered
 */
async function followOnce(signal) {
  const response = await fetch(watch.dataset.url, { signal, redirect: "error" }).catch(() => null);
  if (!response?.ok) return false;
  if (response.status === 204) return true; // nothing happened
  const fresh = await fetchFragment(watch.href, { signal });
  if (!fresh) return false;
  watch.dataset.url = fresh.getElementById("watch").dataset.url;
  mergeLiveParts(document.querySelector("main"), fresh);
  return true;
}

/** @param {AbortSignal} signal */
async function follow(signal) {
  while (!signal.aborted) {
    const answered = await followOnce(signal);
    await pause(answered ? restMilliseconds : retryMilliseconds);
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
