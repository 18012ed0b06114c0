package accounts

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/featreg/featreg/models"
)

const (
	// DefaultTokenRate is far above what a whole fleet asks of one replica with one token.
	DefaultTokenRate = 100_000
	// burstSeconds is how many seconds' worth of requests a rested token may make at once.
	burstSeconds = 10
)

// TokenRates are the requests a second that each API token may make of each replica.
type TokenRates struct {
	// Each defaults to [DefaultTokenRate].
	Each int
	// Of replaces Each for the tokens of some users.
	Of map[string]int
}

// buckets are by the hash of a valid token, so strangers cannot add any.
type buckets struct{ sync.Map } // string → *rate.Limiter

// spend counts one request against a user's token.
func (s *Service) spend(user, token string, now time.Time) error {
	found, known := s.buckets.Load(token)
	if !known {
		perSecond := cmp.Or(s.config.TokenRates.Of[user], s.config.TokenRates.Each, DefaultTokenRate)
		found, _ = s.buckets.LoadOrStore(token, rate.NewLimiter(rate.Limit(perSecond), perSecond*burstSeconds))
	}
	if bucket := found.(*rate.Limiter); !bucket.AllowN(now, 1) {
		return models.Refuse(models.Throttled, "this token is over its limit of %s requests a second; slow down", int(bucket.Limit()))
	}
	return nil
}

// dropFullBuckets forgets the tokens that are idle or revoked.
func (s *Service) dropFullBuckets(context.Context) error {
	for token, found := range s.buckets.Range {
		if bucket := found.(*rate.Limiter); bucket.TokensAt(s.replica.Now()) >= float64(bucket.Burst()) {
			s.buckets.Delete(token)
		}
	}
	return nil
}
