package registry

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// frozen says which windows keep a change from being published at a time, and until when, or nothing.
func frozen(view *state.View, change *store.Change, edits []models.Edit, at time.Time) models.Message {
	if !slices.ContainsFunc(view.Freezes, func(f models.Freeze) bool { return f.Holds(at) }) {
		return models.Message{}
	}
	met, end := thaw(freezesAgainst(view, change, edits), at)
	if len(met) == 0 {
		return models.Message{}
	}
	var reasons []string
	for _, freeze := range met[:min(len(met), freezesNamed)] {
		reasons = withName(reasons, freeze.Reason)
	}
	why := models.Say("publishing is frozen until %s: %s", end, strings.Join(reasons, " / "))
	if end.IsZero() {
		why = models.Say("publishing is frozen by windows that leave no gap: %s", strings.Join(reasons, " / "))
	}
	if !met[0].Concerns(change.Teams) {
		return models.Say("the team %s reads through this change, and %s", met[0].Team, why)
	}
	return why
}

// freezesAgainst lists the windows that bind a change: those of its own teams, and those of the consumers that it
// asks. Metadata can change, since routers do not see it, but no item can leave a frozen team.
func freezesAgainst(view *state.View, change *store.Change, edits []models.Edit) []models.Freeze {
	isHeld := slices.ContainsFunc(edits, func(edit models.Edit) bool {
		return edit.ReachesRouters() || edit.Drift != nil || len(edit.Teams()) > 1
	})
	asked := sync.OnceValue(func() []string {
		if !slices.ContainsFunc(edits, models.Edit.AltersRead) {
			return nil
		}
		return view.AskedTeams(change)
	})
	var against []models.Freeze
	for _, freeze := range view.Freezes {
		if isHeld && freeze.Concerns(change.Teams) || slices.Contains(asked(), freeze.Team) {
			against = append(against, freeze)
		}
	}
	return against
}

const (
	// freezesNamed is how many windows' reasons a message gives.
	freezesNamed = 3
	// maxFreezesInARow ends the search for a gap between repeating windows, which may have none.
	maxFreezesInARow = 1000
)

// thaw follows windows that overlap or touch, from a time on. It returns those that it met, and the first time at
// which none holds. That is zero if it finds none.
func thaw(freezes []models.Freeze, at time.Time) (met []models.Freeze, end time.Time) {
	for range maxFreezesInARow {
		holding := slices.IndexFunc(freezes, func(f models.Freeze) bool { return f.Holds(at) })
		if holding < 0 {
			return met, at
		}
		met = append(met, freezes[holding])
		_, at = freezes[holding].Next(at)
	}
	return met, time.Time{}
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
	return tx.Audit(action, "freeze/"+strconv.FormatInt(f.ID, 10), auditlog.Fields(f.NewFreeze))
}
