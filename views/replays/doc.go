// Package replays shows the verdict of a replay, on a change's page and on its release's.
package replays
