// Package releases renders the history: the list of releases, a release's page, and the comparison of two
// revisions.
package releases
