package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"
)

const (
	// leaseTerm is how long an endpoint waits for a replica that has died. It is longer
	// than any channel's pace, so that a crash cannot break a rate limit.
	leaseTerm     = 5 * time.Second
	renewInterval = time.Second
	// leaseTrusted is how long a sender carries on without a renewal. The rest of the term is margin.
	leaseTrusted = leaseTerm - renewInterval
)

var errLeaseLost = errors.New("its lease could not be renewed in time")

// leased runs work unless another sender has the endpoint, and cancels it before another can
// take over. Afterwards it keeps every sender away for the rest that work asks for.
func (n *Notifier) leased(ctx context.Context, endpointID int64, work func(context.Context) (rest time.Duration, err error)) error {
	holder := rand.Text()
	held, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	expiry := time.AfterFunc(leaseTrusted, func() { stop(errLeaseLost) })
	defer expiry.Stop()
	if granted, err := n.outbox.Lease(held, endpointID, holder, leaseTerm); !granted {
		return err
	}

	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(renewInterval):
			}
			asked := time.Now()
			if granted, _ := n.outbox.Lease(held, endpointID, holder, leaseTerm); granted { // expiry deals with failure
				expiry.Reset(leaseTrusted - time.Since(asked))
			}
		}
	})
	rest, err := work(held)
	close(done)
	renewing.Wait()

	ctx, cancel := afterwards(ctx)
	defer cancel()
	_, releaseErr := n.outbox.Lease(ctx, endpointID, holder, rest)
	return errors.Join(err, releaseErr)
}

// afterwards is for writing down what has already happened, even during a shutdown.
func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), leaseTerm)
}
