package accounts

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/featreg/featreg/models"
)

const (
	// DefaultTokenRate is far above what a whole fleet asks of one replica with one token.
	DefaultTokenRate = 100_000
	// burstSeconds is how many seconds' worth of requests a token that was idle may make at once.
	burstSeconds = 10
)

// TokenRates are the requests a second that each API token may make of each replica.
type TokenRates struct {
	// Each defaults to [DefaultTokenRate].
	Each int
	// Of replaces Each for the tokens of some users.
	Of map[string]int
}

// countRequest refuses a request with a user's token if the token is over its rate.
func (s *Service) countRequest(user, tokenHash string, now time.Time) error {
	limiter := s.limiterOf(user, tokenHash)
	if !limiter.AllowN(now, 1) {
		return models.Refuse(models.Throttled,
			"this token is over its limit of %s requests a second; slow down", int(limiter.Limit()))
	}
	return nil
}

func (s *Service) limiterOf(user, tokenHash string) *rate.Limiter {
	if known, ok := s.limiters.Load(tokenHash); ok {
		return known.(*rate.Limiter)
	}
	perSecond := cmp.Or(s.config.TokenRates.Of[user], s.config.TokenRates.Each, DefaultTokenRate)
	limiter, _ := s.limiters.LoadOrStore(tokenHash, rate.NewLimiter(rate.Limit(perSecond), perSecond*burstSeconds))
	return limiter.(*rate.Limiter)
}

// forgetIdleTokens drops each limiter that has its whole burst again, since a new one would be the same.
func (s *Service) forgetIdleTokens(context.Context) error {
	for tokenHash, value := range s.limiters.Range {
		limiter := value.(*rate.Limiter)
		if limiter.TokensAt(s.replica.Now()) >= float64(limiter.Burst()) {
			s.limiters.Delete(tokenHash)
		}
	}
	return nil
}
