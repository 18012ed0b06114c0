package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type changesCommand struct {
	Status   []models.Status `enum:"draft,in_review,approved,published,rejected,withdrawn" default:"draft,in_review,approved" placeholder:"STATUS" help:"Any of ${enum}. The default is the open ones."`
	All      bool            `help:"Changes of every status."`
	Author   string          `placeholder:"NAME" help:"Only this person's changes."`
	Team     string          `help:"Only changes to this team's items."`
	Search   string          `placeholder:"TEXT" help:"Only changes with this in their title."`
	ToReview bool            `help:"Only those that wait for your approval. It takes no other filter."`
	limitFlag
	remoteFlags
}

func (c *changesCommand) Run(ctx context.Context, r *remote) error {
	isFiltered := c.All || c.Author != "" || c.Team != "" || c.Search != ""
	if c.ToReview && (isFiltered || !slices.Equal(c.Status, models.OpenStatuses())) {
		return errors.New("--to-review takes no other filter")
	}
	filter := client.ChangeFilter{Statuses: c.Status, Author: c.Author, Team: c.Team, Text: c.Search}
	if c.All {
		filter.Statuses = nil
	}
	found, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Change], error) {
		if c.ToReview {
			return r.AwaitingReviewPage(ctx, window)
		}
		return r.ChangePage(ctx, filter, window)
	})
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) { p.listing("such changes", found.Total, changeRows(found.Items)) })
}

func changeRows(changes []models.Change) [][]string {
	rows := [][]string{{"CHANGE", "STATUS", "ITEMS", "AUTHOR", "UPDATED", "TITLE"}}
	for _, change := range changes {
		rows = append(rows, []string{
			number(change.ID), string(change.Standing), tallySigns(change.Tally),
			change.Author, localTime(change.UpdatedAt), change.Title,
		})
	}
	return rows
}
