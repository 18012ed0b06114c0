package registry

import (
	"context"
	"fmt"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// AwaitingReview lists, newest first, the changes that the actor's approval would help along.
func (r *Registry) AwaitingReview(
	ctx context.Context, actor state.Actor, w state.Window,
) (models.Page[models.Change], error) {
	page := models.Page[models.Change]{Items: []models.Change{}}
	c, err := r.read(ctx, actor)
	if err != nil {
		return page, err
	}
	below, ok := models.ParseID(w.Cursor)
	if !ok && w.Cursor != "" {
		return page, store.ErrBadCursor()
	}
	if !c.Can(auth.Review, auth.Anywhere) {
		return page, nil
	}
	textBytes := 0
	err = store.EachPending(c.DB, func(change *store.Change) {
		if !c.awaitsActor(change) {
			return
		}
		page.Total++
		if w.Cursor != "" && change.ID >= below {
			return // it was on an earlier page
		}
		switch {
		case len(page.Items) < w.Size() && textBytes < store.PageBytes:
			textBytes += len(change.Title) + len(change.Description)
			page.Items = append(page.Items, change.Model(c.ChangeStatus(change)))
		case page.Next == "":
			page.Next = models.Int(page.Items[len(page.Items)-1].ID).Text
		}
	})
	if err != nil {
		return page, fmt.Errorf("list the changes in review: %w", err)
	}
	return page, nil
}

func (c *call) awaitsActor(change *store.Change) bool {
	if slices.Contains(change.Approvers, c.Actor.Name) || c.mayReview(change) != nil {
		return false
	}
	return slices.ContainsFunc(c.Approvals(change), func(approval models.TeamApproval) bool {
		return !approval.Met() && c.Can(auth.Review, auth.In(approval.Team))
	})
}
