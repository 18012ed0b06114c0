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
		awaited := c.awaitedOfActor(change)
		if len(awaited) == 0 {
			return
		}
		page.Total++
		if w.Cursor != "" && change.ID >= below {
			return // it was on an earlier page
		}
		switch {
		case len(page.Items) < w.Size() && textBytes < store.PageBytes:
			textBytes += len(change.Title) + len(change.Description)
			shown := change.Model(c.ChangeStatus(change))
			shown.AskedOf = c.ownConsumersAmong(awaited)
			page.Items = append(page.Items, shown)
		case page.Next == "":
			page.Next = models.Int(page.Items[len(page.Items)-1].ID).Text
		}
	})
	if err != nil {
		return page, fmt.Errorf("list the changes in review: %w", err)
	}
	return page, nil
}

// awaitedOfActor lists the approvals that a change lacks, and that the actor's would count for.
func (c *call) awaitedOfActor(change *store.Change) []models.TeamApproval {
	if slices.Contains(change.Approvers, c.Actor.Name) || c.mayReview(change) != nil {
		return nil
	}
	reviewed := c.Directory.TeamsOf(c.Actor.Name, auth.Review)
	return slices.DeleteFunc(c.Approvals(change), func(approval models.TeamApproval) bool {
		return approval.Met() || !reviewed.Has(approval.Team)
	})
}

// ownConsumersAmong names the first few of the consumers in which the actor holds a role by name.
func (c *call) ownConsumersAmong(approvals []models.TeamApproval) []string {
	const most = 3
	own := c.Directory.TeamsOf(c.Actor.Name, auth.Read).Named
	var teams []string
	for _, approval := range approvals {
		if approval.Consumer && len(teams) < most && slices.Contains(own, approval.Team) {
			teams = append(teams, approval.Team)
		}
	}
	return teams
}
