// A page with a #watch element follows what other people do: after any write it is fetched
// again, and its live parts are brought up to date. What is being typed is in no live part.
import { fetchFragment, mergeLiveParts } from "./lib/fragment.js";

// On a busy registry, this is as often as a page is drawn again.
const restMilliseconds = 500;
const retryMilliseconds = 5000;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Waits for one write, and shows what it did.
 * @param {HTMLAnchorElement} watch
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} whether the server answered
 */
async function followOnce(watch, signal) {
  const response = await fetch(watch.dataset.url, { signal, redirect: "error" }).catch(() => null);
  if (response?.status === 204) return true;
  const fresh = response?.ok && (await fetchFragment(watch.href, { signal }));
  if (!fresh) return false;
  watch.dataset.url = fresh.getElementById("watch").dataset.url;
  mergeLiveParts(document.querySelector("main"), fresh);
  return true;
}

/**
 * @param {HTMLAnchorElement} watch
 * @param {AbortSignal} signal
 */
async function follow(watch, signal) {
  while (!signal.aborted) await pause((await followOnce(watch, signal)) ? restMilliseconds : retryMilliseconds);
}

// A hidden tab lets go of its connection: browsers open only six to a host.
const watch = document.querySelector("a#watch");
let following = new AbortController();
function followWhileVisible() {
  following.abort();
  following = new AbortController();
  if (watch && !document.hidden) follow(watch, following.signal);
}
document.addEventListener("visibilitychange", followWhileVisible);
followWhileVisible();
