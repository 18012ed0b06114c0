package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
)

type showCommand struct {
	What     string `arg:"" enum:"datasource,feature,registration,change,release" help:"datasource, feature, registration, change or release."`
	ID       int64  `arg:"" help:"Its id, number or revision."`
	Revision int64  `placeholder:"N" help:"An item as it was at this revision."`
	remoteFlags
}

func (c *showCommand) Run(ctx context.Context, r *remote) error {
	switch c.What {
	case "change":
		return r.showChange(ctx, c.ID)
	case "release":
		return r.showRelease(ctx, c.ID)
	}
	ref := models.Ref{Kind: models.Kind(c.What), ID: c.ID}
	item, err := r.ItemAt(ctx, ref, c.Revision)
	var problems []models.Problem
	if err == nil && c.Revision == 0 {
		problems, err = r.ItemProblems(ctx, ref)
	}
	if err != nil {
		return err
	}
	return r.show(item, func(p *printer) {
		p.line("%s", heading(item))
		var facts [][2]string
		for _, field := range models.JSON(item.AppendJSON(nil)).Object() {
			facts = append(facts, [2]string{field.Key, string(field.Value)})
		}
		p.facts(facts)
		p.problems(problems)
	})
}

// facts writes names and values in two columns, and leaves out the empty ones.
func (p *printer) facts(facts [][2]string) {
	width := 0
	for _, fact := range facts {
		width = max(width, terminal.Width(fact[0]))
	}
	for _, fact := range facts {
		if fact[1] != "" {
			p.line("  %s  %s", terminal.Pad(fact[0], width), fact[1])
		}
	}
}

// showChange reads the change before its edits. If it is edited in between, the version
// shown is the older one, and a review that names it is refused.
func (r *remote) showChange(ctx context.Context, id int64) error {
	change, err := r.Change(ctx, id)
	if err != nil {
		return err
	}
	edits, editsErr := during(r, "Reading", func() ([]models.Edit, error) { return client.Collect(r.Edits(ctx, id)) })
	events, eventsErr := r.Conversation(ctx, id)
	if err := errors.Join(editsErr, eventsErr); err != nil {
		return err
	}
	rollout, err := r.Rollout(ctx, id)
	if err != nil {
		return err
	}
	return r.show(struct {
		*models.ChangeDetail
		Edits        []models.Edit        `json:"edits"`
		Conversation []models.ChangeEvent `json:"conversation"`
	}{change, edits, events}, func(p *printer) {
		p.line("change %d  %s", id, change.Title)
		p.quote(change.Description)
		p.facts([][2]string{
			{"version", fmt.Sprint(change.Version)}, {"authors", commas(change.Authors)},
			{"approvers", commas(change.Approvers)}, {"teams", commas(change.Teams)},
		})
		p.line("")
		p.edits(edits)
		p.problems(change.Checks)
		p.conflicts(change.Conflicts)
		for _, event := range events {
			p.line("%s  %s  %s", localTime(event.At), event.Actor, event.Type)
			p.quote(event.Comment)
		}
		p.line("")
		r.status(p, &change.Change)
		if !rollout.StagingGap.IsZero() {
			p.line("With --staged, %s.", rollout.StagingGap)
		}
		if p.blockers(change); change.Can.Review {
			p.line("To approve what you see: featreg approve %d --seen %d", id, change.Version)
		}
	})
}

func (p *printer) blockers(change *models.ChangeDetail) {
	for _, blocker := range change.Blockers {
		if change.Status.IsOpen() {
			p.line("It cannot be published yet: %s.", blocker)
		}
	}
}

func (r *remote) showRelease(ctx context.Context, revision int64) error {
	release, err := r.Release(ctx, revision)
	if err != nil {
		return err
	}
	edits, err := during(r, "Reading", func() ([]models.Edit, error) { return client.Collect(r.ReleaseEdits(ctx, revision)) })
	if err != nil {
		return err
	}
	return r.show(struct {
		models.Release
		Edits []models.Edit `json:"edits"`
	}{release, edits}, func(p *printer) {
		p.line("release %d  %s", revision, release.Title)
		p.facts([][2]string{
			{"published", localTime(release.At) + " by " + release.Publisher}, {"authors", commas(release.Authors)},
			{"approvers", commas(release.Approvers)}, {"emergency", release.EmergencyReason}, {"signed off", release.SignedOffBy},
		})
		p.line("")
		p.edits(edits)
	})
}
