package receiver

import (
	"context"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/services"
)

// Notify sends a registry's notifications until the test ends.
func Notify(t testing.TB, all *services.Set, config notify.Config) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { notify.New(all.Replica, config).Run(ctx) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
}
