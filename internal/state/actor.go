package state

import "github.com/featreg/featreg/models"

// Actor is who calls a use case. Get one for each request, by its token or
// session, from the accounts service: that is what makes the request see the latest publish.
type Actor struct {
	Name    string
	Address string // for the audit log

	operator bool
	// token is the hash of the API token that was presented, so that revoking it ends a stream too.
	token string
	// stale is set if the database could not be reached. Only the feed serves such an actor.
	stale bool
	// claim is set if the request has an Idempotency-Key; see [Replica.Once].
	claim *claim
	// seen is set if the request names the state that its caller was shown; see [Actor.RequireSeen].
	seen models.Seen
}

// Operator is whoever runs a command with the database's own password. It manages
// users and may read, but takes no part in changes. No user can have its name.
func Operator() Actor { return Actor{Name: "(operator)", operator: true} }

// System is featreg acting by itself.
func System() Actor { return Actor{Name: "(featreg)"} }

// As acts as a user without any credential. It is for the demo, for tests, and for
// finishing work that the user asked for earlier.
func As(name string) Actor { return Actor{Name: name} }

// ErrBadToken refuses a token without saying what is wrong with it.
func ErrBadToken() error {
	return models.Refuse(models.Unauthenticated, "the token is missing, unknown, expired or revoked")
}

// ErrUnreachable refuses a request that needs the database while that is away.
func ErrUnreachable() *models.Error {
	return models.Refuse(models.Unavailable, "featreg cannot reach its database; try again shortly")
}

// WithToken returns the actor who presented an API token with that hash. stale says that
// the database could not be asked whether the token still holds.
func WithToken(name, address, hash string, stale bool) Actor {
	return Actor{Name: name, Address: address, token: hash, stale: stale}
}

// Token returns the hash of the API token that the actor presented, or "".
func (a Actor) Token() string { return a.token }

// IsOperator reports whether the actor is the [Operator].
func (a Actor) IsOperator() bool { return a.operator }

// Stale reports whether the actor was authenticated without the database, so that this
// replica may be behind the others.
func (a Actor) Stale() bool { return a.stale }
