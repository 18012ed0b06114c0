package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
)

type showCommand struct {
	What     string `arg:"" enum:"datasource,feature,registration,featureset,change,release" help:"datasource, feature, registration, featureset, change or release."`
	ID       string `arg:"" help:"Its id or name, or its number or revision."`
	Revision int64  `placeholder:"N" help:"An item as it was at this revision."`
	remoteFlags
}

func (c *showCommand) Run(ctx context.Context, r *remote) error {
	if kind := models.Kind(c.What); kind.Valid() {
		ref, err := r.Resolve(ctx, kind, c.ID, c.Revision)
		if err != nil {
			return err
		}
		return r.showItem(ctx, ref, c.Revision)
	}
	id, err := parseNumber(c.What, c.ID)
	if err != nil {
		return err
	}
	if c.What == "change" {
		return r.showChange(ctx, id)
	}
	return r.showRelease(ctx, id)
}

// showItem shows an item at a revision. With revision 0 it shows the item as it is now, and its problems.
func (r *remote) showItem(ctx context.Context, ref models.Ref, revision int64) error {
	item, err := r.ItemAt(ctx, ref, revision)
	if err != nil {
		return err
	}
	var problems []models.Problem
	if revision == 0 {
		problems, err = r.ItemProblems(ctx, ref)
		if err != nil {
			return err
		}
	}
	printRelated, err := r.relatedTo(ctx, ref, revision)
	if err != nil {
		return err
	}
	return r.show(item, func(p *printer) {
		p.line("%s", heading(item))
		var facts []fact
		for _, field := range models.JSON(item.AppendJSON(nil)).Object() {
			facts = append(facts, fact{name: field.Key, value: string(field.Value)})
		}
		p.facts(facts)
		p.problems(problems)
		printRelated(p)
	})
}

type fact struct{ name, value string }

// facts writes names and values in two columns, and leaves out the empty ones.
func (p *printer) facts(facts []fact) {
	width := 0
	for _, fact := range facts {
		width = max(width, terminal.Width(fact.name))
	}
	for _, fact := range facts {
		if fact.value != "" {
			p.line("  %s  %s", terminal.Pad(fact.name, width), fact.value)
		}
	}
}

// shownChange is the result of "show change".
type shownChange struct {
	*models.ChangeDetail
	Edits        []models.Edit        `json:"edits"`
	Conversation []models.ChangeEvent `json:"conversation"`
	Consumers    []models.Consumer    `json:"consumers"`
}

// showChange reads the change before its edits. If it is edited in between, the version
// shown is the older one, and a review that names it is refused.
func (r *remote) showChange(ctx context.Context, id int64) error {
	change, err := r.Change(ctx, id)
	if err != nil {
		return err
	}
	done := r.progress("Reading")
	edits, err := client.Collect(r.Edits(ctx, id))
	done()
	if err != nil {
		return err
	}
	events, err := r.Conversation(ctx, id)
	if err != nil {
		return err
	}
	rollout, err := r.Rollout(ctx, id)
	if err != nil {
		return err
	}
	consumers := change.Consent.Teams
	if len(consumers) < change.Consent.Total() {
		consumers, err = client.Collect(r.Consumers(ctx, id))
		if err != nil {
			return err
		}
	}
	shown := shownChange{ChangeDetail: change, Edits: edits, Conversation: events, Consumers: consumers}
	return r.show(shown, func(p *printer) {
		p.change(shown)
		r.status(p, &change.Change)
		p.canaryEvidence(rollout.Evidence)
		if !rollout.StagingGap.IsZero() {
			p.line("With --staged, %s.", rollout.StagingGap)
		}
		p.freezeAhead(rollout.Rollout)
		p.blockers(change)
		if change.Can.Review {
			p.line("To approve what you see: featreg approve %d --seen %d", id, change.Version)
		}
	})
}

func (p *printer) change(change shownChange) {
	p.line("change %d  %s", change.ID, change.Title)
	p.quote(change.Description)
	p.facts([]fact{
		{name: "version", value: fmt.Sprint(change.Version)},
		{name: "authors", value: commas(change.Authors)},
		{name: "approvers", value: commas(change.Approvers)},
		{name: "teams", value: commas(change.Teams)},
	})
	p.line("")
	p.edits(change.Edits)
	p.problems(change.Checks)
	p.conflicts(change.Conflicts)
	p.consumers(change.Consumers, len(change.Consumers))
	for _, event := range change.Conversation {
		p.line("%s  %s  %s", localTime(event.At), event.Actor, event.Type)
		p.quote(auditlog.Comment(event.Type, event.Comment).In(time.Local))
	}
	p.line("")
}

func (p *printer) blockers(change *models.ChangeDetail) {
	if !change.Status.IsOpen() {
		return
	}
	for _, blocker := range change.Blockers {
		p.line("It cannot be published yet: %s.", blocker)
	}
}

// shownRelease is the result of "show release".
type shownRelease struct {
	models.Release
	Edits []models.Edit `json:"edits"`
}

func (r *remote) showRelease(ctx context.Context, revision int64) error {
	release, err := r.Release(ctx, revision)
	if err != nil {
		return err
	}
	done := r.progress("Reading")
	edits, err := client.Collect(r.ReleaseEdits(ctx, revision))
	done()
	if err != nil {
		return err
	}
	return r.show(shownRelease{Release: release, Edits: edits}, func(p *printer) {
		p.line("release %d  %s", revision, release.Title)
		p.facts([]fact{
			{name: "published", value: localTime(release.At) + " by " + release.Publisher},
			{name: "authors", value: commas(release.Authors)},
			{name: "approvers", value: commas(release.Approvers)},
			{name: "emergency", value: release.EmergencyReason},
			{name: "signed off", value: release.SignedOffBy},
		})
		p.line("")
		p.edits(edits)
	})
}
