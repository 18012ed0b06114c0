// Package changes renders the list of changes, and a change's page: its conversation, diff, checks, impact and
// conflicts, and the side panels from which it is published, tried as a canary or scheduled.
package changes
