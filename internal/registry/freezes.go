package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// frozen says which window keeps a change from being published at a time, or nothing. The windows of its own
// teams count, and those of the consumers that it asks. Metadata can change, since routers do not see it, but
// no item can leave a frozen team.
func frozen(view *state.View, change *store.Change, edits []models.Edit, at time.Time) models.Message {
	isHeld := func(edit models.Edit) bool {
		return edit.ReachesRouters() || edit.Drift != nil || len(edit.Teams()) > 1
	}
	asked := sync.OnceValue(func() []string { return view.AskedTeams(change) })
	for _, freeze := range view.Freezes {
		if !freeze.Holds(at) {
			continue
		}
		_, until := freeze.Next(at)
		end := until.UTC().Format("2006-01-02 15:04 UTC")
		why := models.Say("publishing is frozen until %s: %s", end, freeze.Reason)
		switch {
		case freeze.Concerns(change.Teams) && slices.ContainsFunc(edits, isHeld):
			return why
		case freeze.Concerns(asked()) && slices.ContainsFunc(edits, models.Edit.AltersRead):
			return models.Say("the team %s reads through this change, and %s", freeze.Team, why)
		}
	}
	return models.Message{}
}

// obstacles lists what keeps even an approved change from being published now.
func (c *call) obstacles(change *store.Change, edits []models.Edit) []models.Message {
	obstacles := []models.Message{frozen(c.View, change, edits, c.Now), heldByCanary(c.View, change, edits)}
	return slices.DeleteFunc(obstacles, models.Message.IsZero)
}

func (c *call) comingFreezes() []models.Freeze {
	freezes := append([]models.Freeze{}, c.Freezes...) // never nil, since it is sent as a list
	return slices.DeleteFunc(freezes, func(f models.Freeze) bool { return f.Over(c.Now) })
}

// Freezes lists the windows that hold now or will later.
func (r *Registry) Freezes(ctx context.Context, actor state.Actor) ([]models.Freeze, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	return c.comingFreezes(), nil
}

// FreezeScope is where an admin's role must hold to set or lift a team's window, or everyone's for "".
func FreezeScope(team string) auth.Scope {
	if team == "" {
		return auth.Everywhere
	}
	return auth.In(team)
}

// AddFreeze sets a freeze window. A team's own admins may set one for it.
func (r *Registry) AddFreeze(ctx context.Context, actor state.Actor, request models.NewFreeze) (models.Freeze, error) {
	freeze := models.Freeze{NewFreeze: request, By: actor.Name}
	freeze.Reason = strings.TrimSpace(request.Reason)
	freeze.From = storedTime(request.From)
	freeze.Until = storedTime(request.Until)
	if handle, ok := models.Handle(request.Team); ok {
		freeze.Team = handle
	}
	err := r.write(ctx, actor, func(tx *txn) error {
		if err := tx.Require(auth.Manage, FreezeScope(freeze.Team)); err != nil {
			return err
		}
		if err := freeze.Check(tx.Now); err != nil {
			return err
		}
		if _, exists := tx.Directory.Team(freeze.Team); !exists && freeze.Team != "" {
			return models.RefuseField("team", "there is no team %q", request.Team)
		}
		if len(tx.comingFreezes()) >= maxFreezes {
			return models.Refuse(models.TooLarge, "there can be up to %s freeze windows", maxFreezes)
		}
		tx.TimetableChanged()
		if err := store.AddFreeze(tx.DB, &freeze, database.MillisOf(tx.Now)); err != nil {
			return fmt.Errorf("add a freeze window: %w", err)
		}
		return tx.auditFreeze("freeze.added", freeze)
	})
	return freeze, err
}

// storedTime rounds a time as the database does.
func storedTime(t time.Time) time.Time { return database.MillisOf(t).Time() }

// DeleteFreeze lifts a freeze window.
func (r *Registry) DeleteFreeze(ctx context.Context, actor state.Actor, id int64) error {
	return r.write(ctx, actor, func(tx *txn) error {
		at := slices.IndexFunc(tx.Freezes, func(f models.Freeze) bool { return f.ID == id })
		if at < 0 {
			if err := tx.Require(auth.Manage, auth.Anywhere); err != nil {
				return err
			}
			return models.Refuse(models.NotFound, "there is no freeze window %s", id)
		}
		if err := tx.Require(auth.Manage, FreezeScope(tx.Freezes[at].Team)); err != nil {
			return err
		}
		tx.TimetableChanged()
		if err := store.DeleteFreeze(tx.DB, id); err != nil {
			return fmt.Errorf("lift freeze %d: %w", id, err)
		}
		return tx.auditFreeze("freeze.deleted", tx.Freezes[at])
	})
}

func (tx *txn) auditFreeze(action string, f models.Freeze) error {
	detail := fmt.Sprintf("%s to %s, %s, %s: %s", f.From.Format(time.RFC3339), f.Until.Format(time.RFC3339),
		cmp.Or(f.Repeat, "once"), cmp.Or(f.Team, "all teams"), f.Reason)
	return tx.Audit(action, "freeze/"+strconv.FormatInt(f.ID, 10), detail)
}
