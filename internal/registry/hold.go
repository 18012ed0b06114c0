package registry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const holdSubject = "hold"

func (d *delivery) isHeld() bool { return d.hold != nil }

// requireNotHeld refuses to start what the hold would only keep waiting.
func (d *delivery) requireNotHeld() error {
	if d.isHeld() {
		return models.Refuse(models.Conflicting,
			"schedules, stages, canaries and notifications are on hold after a restore; an admin must resume them first")
	}
	return nil
}

// servedCanaries are those that routers get. One from a backup may have been aborted since, for harming them.
func (d *delivery) servedCanaries() []*Canary {
	if d.isHeld() {
		return nil
	}
	return d.canaries
}

// HeldSince returns when timed work and notifications were put on hold, or the zero time if they run.
func (r *Registry) HeldSince() time.Time {
	hold := r.view.Load().hold
	if hold == nil {
		return time.Time{}
	}
	return hold.HeldSince.Time()
}

// Hold shows an admin of all teams what waits to be resumed.
func (r *Registry) Hold(ctx context.Context, actor Actor) (models.Hold, error) {
	c, err := r.readAsAdmin(ctx, actor)
	if err != nil {
		return models.Hold{}, err
	}
	return c.describeHold()
}

func noHold() models.Hold {
	return models.Hold{Rollouts: []models.Rollout{}, Queues: []models.HeldQueue{}}
}

func (c *call) describeHold() (models.Hold, error) {
	hold := noHold()
	if !c.isHeld() {
		return hold, nil
	}
	hold.Held = true
	hold.Since = c.hold.HeldSince.Time()
	seen := sha256.New()
	fmt.Fprintln(seen, c.hold.HeldSince)

	for _, ro := range c.rollouts {
		if ro.State == models.RolloutActive {
			hold.Rollouts = append(hold.Rollouts, c.describeRollout(ro))
			fmt.Fprintln(seen, ro.Stamp)
		}
	}
	endpoints, err := c.statusOf(c.endpoints...)
	if err != nil {
		return models.Hold{}, fmt.Errorf("count the waiting notifications: %w", err)
	}
	for _, endpoint := range endpoints {
		if endpoint.Pending == 0 {
			continue
		}
		queue := models.HeldQueue{
			EndpointID: endpoint.ID, Name: endpoint.Name, URL: endpoint.URL,
			Disabled: endpoint.Disabled, Pending: endpoint.Pending,
		}
		hold.Queues = append(hold.Queues, queue)
		fmt.Fprintln(seen, queue, endpoint.Failed) // with Failed, a skipped message and a new one do not cancel out
	}
	hold.Seen = fmt.Sprintf("%.8x", seen.Sum(nil))
	return hold, nil
}

// SetHold starts a hold, for a database that was restored with its own tools. A second call changes nothing.
func (r *Registry) SetHold(ctx context.Context, actor Actor) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		if tx.isHeld() {
			return nil
		}
		tx.deliveryChanged()
		if err := store.SaveHold(tx.db, database.MillisOf(tx.now)); err != nil {
			return fmt.Errorf("set the hold: %w", err)
		}
		return tx.audit("hold.set", holdSubject, "")
	})
}

// Resume ends the hold. It drops what the admin names, and lets the rest go ahead.
func (r *Registry) Resume(ctx context.Context, actor Actor, request models.Resumption) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		hold, err := tx.describeHold()
		if err != nil {
			return err
		}
		if err := checkResumption(hold, request); err != nil {
			return err
		}
		// Queues come first, so that the notice of a dropped schedule still reaches its authors.
		for _, queue := range hold.Queues {
			if slices.Contains(request.DropQueues, queue.EndpointID) {
				if err := tx.dropQueue(queue); err != nil {
					return err
				}
			}
		}
		for _, waiting := range hold.Rollouts {
			drop := slices.Contains(request.DropChanges, waiting.ChangeID)
			if err := tx.resumeOrDrop(tx.rollout(waiting.ChangeID), drop); err != nil {
				return fmt.Errorf("end the hold on change %d: %w", waiting.ChangeID, err)
			}
		}
		tx.deliveryChanged()
		if err := store.DeleteHold(tx.db); err != nil {
			return fmt.Errorf("end the hold: %w", err)
		}
		return tx.audit("hold.resumed", holdSubject, "held since "+hold.Since.UTC().Format(time.RFC3339))
	})
}

func checkResumption(hold models.Hold, request models.Resumption) error {
	if !hold.Held {
		return models.Refuse(models.Conflicting, "nothing is on hold")
	}
	if request.Seen != "" && request.Seen != hold.Seen {
		return models.Refuse(models.Conflicting, "what is waiting has changed since you looked; look again, then resume")
	}
	for _, id := range request.DropChanges {
		if !slices.ContainsFunc(hold.Rollouts, func(waiting models.Rollout) bool { return waiting.ChangeID == id }) {
			return models.RefuseField("drop_changes", "change %s has no schedule or canary waiting", id)
		}
	}
	for _, id := range request.DropQueues {
		if !slices.ContainsFunc(hold.Queues, func(queue models.HeldQueue) bool { return queue.EndpointID == id }) {
			return models.RefuseField("drop_queues", "endpoint %s has no notifications waiting", id)
		}
	}
	return nil
}

func (tx *txn) dropQueue(queue models.HeldQueue) error {
	if err := store.DropQueue(tx.db, queue.EndpointID, "dropped by "+tx.actor.Name+" after a restore"); err != nil {
		return fmt.Errorf("drop the queue of endpoint %d: %w", queue.EndpointID, err)
	}
	return tx.audit("endpoint.dropped", endpointSubject(queue.EndpointID), fmt.Sprint("notifications: ", queue.Pending))
}

func (tx *txn) resumeOrDrop(ro *rollout, drop bool) error {
	if drop {
		return tx.halt(ro, new(*ro.change), models.Say("%s dropped it after a restore", tx.actor.Name))
	}
	record := ro.Rollout
	if record.Kind == models.RolloutCanary {
		record.DueAt = 0 // no router served it during the hold, so its healthy time starts again
	}
	// Saving gives it a new stamp, so a round of timed work that met the hold cannot suspend it for that.
	return tx.saveRollout(record)
}

// logHold says in this replica's log when it finds a hold, and when that ends.
func (r *Registry) logHold(ctx context.Context) {
	var logged time.Time
	for {
		changed := r.Changed()
		since := r.HeldSince()
		switch {
		case since.Equal(logged):
		case since.IsZero():
			r.log.InfoContext(ctx, "timed work and notifications are resumed")
		default:
			r.log.WarnContext(ctx, "timed work and notifications are on hold after a restore; "+
				"an admin resumes them from the banner on any page, or with `featreg hold resume`", "since", since)
		}
		logged = since
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}
