// Package accounts holds the use cases about people: users, teams, tokens, sessions and
// sign-in through outside providers. It turns a request's credentials into an actor.
package accounts

import (
	"context"
	"sync"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
)

// concurrentPasswordChecks bounds the memory that hashing takes.
const concurrentPasswordChecks = 4

// Config is what an operator chooses.
type Config struct {
	Providers  Providers
	TokenRates TokenRates
}

// Service holds the use cases about people and their credentials.
type Service struct {
	config  Config
	replica *state.Replica
	fleet   *fleet.Service

	guesses auth.Throttle
	// limiters holds a *rate.Limiter by token hash. Only valid tokens get one, so strangers cannot add any.
	limiters sync.Map
	// hashing holds a place for each password that is being checked.
	hashing chan struct{}
}

// New returns the service. It asks the fleet only whether a team's policy may require live reads.
func New(replica *state.Replica, routers *fleet.Service, config Config) *Service {
	config.Providers = config.Providers.withDefaults()
	return &Service{
		config:  config,
		replica: replica,
		fleet:   routers,
		hashing: make(chan struct{}, concurrentPasswordChecks),
	}
}

// Run checks people's groups again, and forgets idle tokens, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.replica.Every(ctx, time.Minute, nil, "forget idle tokens", s.forgetIdleTokens) })
	group.Go(func() {
		s.replica.Every(ctx, s.config.Providers.RecheckInterval, nil, "check people's groups", s.RecheckGroups)
	})
	group.Wait()
}
