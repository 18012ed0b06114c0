// Package fleet runs real followers in tests. A test tells which release a follower serves by one
// value: the "field" in the config of the feature that [site.Clicks] adds.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// Clicks is the feature that [site.Clicks] adds.
func Clicks() models.Ref { return models.Ref{Kind: models.Feature, ID: 100231} }

// SetField returns an operation that makes the feature [Clicks] read another field.
func SetField(field string) models.Op {
	return site.Put(models.Feature, Clicks().ID, fmt.Sprintf(`{"feature_config": {"field": %q}}`, field))
}

// FieldOf returns the field that a feature reads, or "" for nil.
func FieldOf(feature *models.Item) string {
	if feature == nil {
		return ""
	}
	return feature.Config().Get(models.KeyField).Text()
}

// RefuseBad is a follower's Apply function that refuses a release in which [Clicks] reads the field "bad".
func RefuseBad(update client.Update) error {
	if FieldOf(update.Next.Item(Clicks())) == "bad" {
		return errors.New("the field is bad")
	}
	return nil
}

// Follower is a running [client.Follower].
type Follower struct {
	*client.Follower
	// Stop returns once the follower has left the fleet. The end of the test calls it too.
	Stop func()

	t testing.TB
}

// Follow starts a follower, and waits until it has a catalog.
func Follow(t testing.TB, c *client.Client, options client.FollowOptions) *Follower {
	t.Helper()
	follower, err := c.Follow(options)
	assert.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		follower.Run(ctx)
	}()
	stop := func() {
		cancel()
		<-ended
	}
	f := &Follower{Follower: follower, Stop: stop, t: t}
	t.Cleanup(f.Stop)
	select {
	case <-f.Ready():
	case <-testkit.Impatience():
		t.Fatalf("%s got no catalog", options.Name)
	}
	return f
}

// Field returns the field that the follower serves.
func (f *Follower) Field() string { return FieldOf(f.Current().Item(Clicks())) }

// AwaitField waits until the follower serves a field.
func (f *Follower) AwaitField(want string) {
	f.t.Helper()
	testkit.Eventually(f.t, func() error {
		if got := f.Field(); got != want {
			return fmt.Errorf("the follower has the field %q, want %q", got, want)
		}
		return nil
	})
}

// AwaitState waits until the fleet shows a router in a state.
func AwaitState(t testing.TB, viewer *client.Client, name string, state models.RouterState) (found models.Router) {
	t.Helper()
	testkit.Eventually(t, func() error {
		for router, err := range viewer.Routers(t.Context(), models.RouterFilter{State: state, Text: name}) {
			if err != nil {
				return err
			}
			if router.Name == name {
				found = router
				return nil
			}
		}
		return fmt.Errorf("%s is not %s", name, state)
	})
	return found
}
