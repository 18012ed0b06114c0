package router

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// maxLocateTime bounds the wait for name servers and clusters. One that is late is known by its client file alone.
const maxLocateTime = 3 * time.Second

// Locate says where each of some data sources keeps its values. They need not be published.
func (r *Router) Locate(ctx context.Context, sources []*models.Item) []models.Location {
	ctx, cancel := context.WithTimeout(ctx, maxLocateTime)
	defer cancel()
	locations := make([]models.Location, len(sources))
	var locating sync.WaitGroup
	for i, item := range sources {
		locating.Go(func() { locations[i] = r.locate(ctx, parseSource(r.assumptions, item)) })
	}
	locating.Wait()
	return locations
}

func (r *Router) locate(ctx context.Context, s *source) (location models.Location) {
	if s.fault != nil {
		return location
	}
	// The prefix does not depend on the client file, so it is known even if that is missing.
	if keyPrefix := r.clients.types[s.sourceType.Number].KeyPrefix; keyPrefix != nil {
		location.Prefix = keyPrefix(s.Source)
	}
	// A source whose client cannot be opened has no servers, and a read of it says why.
	_ = r.clients.use(s, func(client store.Client) error {
		if locator, ok := client.(store.Locator); ok {
			location = locator.Locate(ctx, s.Source)
		}
		return nil
	})
	for i, server := range location.Servers {
		sum := sha256.Sum256([]byte(server)) // a gateway's path may hold a secret
		location.Servers[i] = hex.EncodeToString(sum[:16])
	}
	return location
}
