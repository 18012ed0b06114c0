// Tells the server the browser's time zone, in which it then shows and reads every time and date.

const cookie = `featreg_browser_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
const yearInSeconds = 365 * 24 * 60 * 60;

function isKnown() {
  return document.cookie.split("; ").includes(cookie);
}

// The body has no offset if the reader chose a zone, or if loading the page again would send a form.
function isDrawnForAnotherZone() {
  const offset = document.body.dataset.zoneOffset;
  return offset !== undefined && Number(offset) !== -new Date().getTimezoneOffset();
}

if (!isKnown()) {
  const root = new URL("../../..", import.meta.url).pathname;
  document.cookie = `${cookie}; path=${root}; max-age=${yearInSeconds}; samesite=lax`;
  // A browser that refuses the cookie would reload for ever.
  if (isKnown() && isDrawnForAnotherZone()) location.reload();
}
