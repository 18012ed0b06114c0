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

// queueWork works on an endpoint's queue, and returns how long nobody may send to it afterwards.
type queueWork func(ctx context.Context, endpointID int64) (pause time.Duration, err error)

// withLease runs work unless another sender has the endpoint, and cancels it before another can
// take over. The lease then stays for the pause that work asks for, which keeps every sender away.
func (n *Notifier) withLease(ctx context.Context, endpointID int64, work queueWork) error {
	holder := rand.Text()
	held, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	expiry := time.AfterFunc(leaseTrusted, func() { stop(errLeaseLost) })
	defer expiry.Stop()
	granted, err := n.outbox.lease(held, endpointID, holder, leaseTerm)
	if err != nil {
		return err
	}
	if !granted {
		return nil
	}

	workDone := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() { n.renewLease(held, endpointID, holder, expiry, workDone) })
	pause, workErr := work(held, endpointID)
	close(workDone)
	renewing.Wait()

	ctx, cancel := recordingContext(ctx)
	defer cancel()
	_, releaseErr := n.outbox.lease(ctx, endpointID, holder, pause)
	return errors.Join(workErr, releaseErr)
}

// renewLease puts off the expiry with each renewal, until done is closed. A failed renewal
// needs no handling: if no later one succeeds in time, the expiry cancels the work.
func (n *Notifier) renewLease(
	ctx context.Context, endpointID int64, holder string, expiry *time.Timer, done <-chan struct{},
) {
	for {
		select {
		case <-done:
			return
		case <-time.After(renewInterval):
		}
		asked := time.Now()
		if granted, _ := n.outbox.lease(ctx, endpointID, holder, leaseTerm); granted {
			expiry.Reset(leaseTrusted - time.Since(asked))
		}
	}
}

// recordingContext is for writing down what has already happened, even during a shutdown.
func recordingContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), leaseTerm)
}
