package state

import "github.com/featreg/featreg/models"

// HavingSeen returns the actor of a request that names the state which its caller was shown. It may be empty.
func (a Actor) HavingSeen(seen models.Seen) Actor {
	a.seen = seen
	return a
}

// Seen names the state that the actor was shown, or is empty if their request does not say.
func (a Actor) Seen() models.Seen { return a.seen }

// RequireSeen refuses an actor who was shown another state of the subject than the current one.
// A use case calls it under the lock, once it has authorised the actor and loaded what it is about to change.
func (a Actor) RequireSeen(subject models.Message, current models.Seen) error {
	if a.seen == "" || a.seen == current {
		return nil
	}
	return models.RefuseMoved(subject)
}
