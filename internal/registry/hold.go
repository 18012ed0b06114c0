package registry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// holdSubject is what the audit log calls the hold.
const holdSubject = "hold"

// Hold shows an admin of all teams what waits to be resumed.
func (r *Registry) Hold(ctx context.Context, actor state.Actor) (models.Hold, error) {
	c, err := r.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return models.Hold{}, err
	}
	return describeHold(c)
}

func noHold() models.Hold {
	return models.Hold{Rollouts: []models.Rollout{}, Queues: []models.HeldQueue{}}
}

// describeHold lists what waits. Its Seen is a digest of that, by which Resume notices that the list has changed.
func describeHold(c *state.Call) (models.Hold, error) {
	hold := noHold()
	if !c.IsHeld() {
		return hold, nil
	}
	hold.Held = true
	hold.Since = c.Hold.HeldSince.Time()
	seen := sha256.New()
	fmt.Fprintln(seen, c.Hold.HeldSince)

	for _, ro := range c.Rollouts {
		if ro.State == models.RolloutActive {
			hold.Rollouts = append(hold.Rollouts, c.DescribeRollout(ro))
			fmt.Fprintln(seen, ro.Stamp)
		}
	}
	endpoints, err := notify.StatusOf(c, c.Endpoints...)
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
		// Failed is in it so that a skipped message and a new one do not cancel out.
		fmt.Fprintln(seen, queue, endpoint.Failed)
	}
	hold.Seen = fmt.Sprintf("%.8x", seen.Sum(nil))
	return hold, nil
}

// SetHold starts a hold, for a database that was restored with its own tools. A second call changes nothing.
func (r *Registry) SetHold(ctx context.Context, actor state.Actor) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		if tx.IsHeld() {
			return nil
		}
		tx.TimetableChanged()
		if err := store.SaveHold(tx.DB, database.MillisOf(tx.Now)); err != nil {
			return fmt.Errorf("set the hold: %w", err)
		}
		return tx.Audit("hold.set", holdSubject, "")
	})
}

// Resume ends the hold. It drops what the admin names, and lets the rest go ahead.
func (r *Registry) Resume(ctx context.Context, actor state.Actor, request models.Resumption) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		hold, err := describeHold(tx.Call)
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
			if err := tx.resumeOrDrop(tx.RolloutOf(waiting.ChangeID), drop); err != nil {
				return fmt.Errorf("end the hold on change %d: %w", waiting.ChangeID, err)
			}
		}
		tx.TimetableChanged()
		if err := store.DeleteHold(tx.DB); err != nil {
			return err
		}
		return tx.Audit("hold.resumed", holdSubject, "held since "+hold.Since.UTC().Format(time.RFC3339))
	})
}

func checkResumption(hold models.Hold, request models.Resumption) error {
	if !hold.Held {
		return models.Refuse(models.Conflicting, "nothing is on hold")
	}
	if request.Seen != "" && request.Seen != hold.Seen {
		return models.Refuse(models.Conflicting,
			"what is waiting has changed since you looked; look again, then resume")
	}
	for _, id := range request.DropChanges {
		isNamed := func(waiting models.Rollout) bool { return waiting.ChangeID == id }
		if !slices.ContainsFunc(hold.Rollouts, isNamed) {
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
	why := models.Say("dropped by %s after a restore", tx.Actor.Name).String()
	if err := notifystore.DropQueue(tx.DB, queue.EndpointID, why); err != nil {
		return fmt.Errorf("drop the queue of endpoint %d: %w", queue.EndpointID, err)
	}
	detail := fmt.Sprint("notifications: ", queue.Pending)
	return tx.Audit("endpoint.dropped", notify.EndpointSubject(queue.EndpointID), detail)
}

func (tx *txn) resumeOrDrop(ro *state.Rollout, drop bool) error {
	if drop {
		return tx.halt(ro, new(*ro.Change), models.Say("%s dropped it after a restore", tx.Actor.Name))
	}
	record := ro.Rollout
	if record.Kind == models.RolloutCanary {
		record = withoutHealthyTime(record) // no router served it during the hold
	}
	// Saving gives it a new stamp, so a round of timed work that met the hold cannot suspend it for that.
	return tx.saveRollout(record)
}
