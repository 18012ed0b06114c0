package fleet

import (
	"context"
	"fmt"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// PageInterval is how late an open page hears of a router.
const PageInterval = 500 * time.Millisecond

// Version tells whether a page about the fleet is out of date. Take it before reading what the page shows.
type Version struct {
	Activity int64
	// Fleet changes whenever a router's state does.
	Fleet string
}

// Version returns the current version.
func (s *Service) Version(ctx context.Context, actor state.Actor) (Version, error) {
	return s.AwaitVersion(ctx, actor, Version{}, nil)
}

// AwaitVersion returns the version once it differs from the one that was seen, or stop is closed.
func (s *Service) AwaitVersion(
	ctx context.Context, actor state.Actor, seen Version, stop <-chan struct{},
) (version Version, err error) {
	if _, err := s.replica.Read(ctx, actor); err != nil {
		return version, err
	}
	err = s.awaitRouters(ctx, PageInterval, stop, func(routers []models.Router) bool {
		version = Version{Activity: s.replica.Activity(), Fleet: hashOfStates(routers)}
		return version != seen
	})
	return version, err
}

func hashOfStates(routers []models.Router) string {
	sum := fnv.New64a()
	for i := range routers {
		fmt.Fprintln(sum, routers[i].Name, routers[i].State, routers[i].Revision, routers[i].Canary)
	}
	return strconv.FormatUint(sum.Sum64(), 36)
}
