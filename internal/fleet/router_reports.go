package fleet

import (
	"context"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Report is a router's report, checked and understood.
type Report struct {
	// View is the state against which the report's cursors were read.
	View   *state.View
	Router string
	// Sources and Usage are the router's counts. Usage has only known features, and is nil for a router
	// that does not count.
	Sources []models.SourceCounts
	Usage   map[int64]models.Counts

	// Canary is the running canary that has chosen the router, or nil. The fields below are about it.
	Canary *state.Canary
	// Refusal is set if the router has refused it.
	Refusal *models.RouterRefusal
	// Serving is set if the router serves it, and ServedBefore if it also did at its last report.
	Serving, ServedBefore bool
}

// Accept takes a router's word for what it serves, even while the database is down. The
// caller must act on what that means for health and for a canary.
func (s *Service) Accept(ctx context.Context, actor state.Actor, report models.RouterReport) (Report, error) {
	if err := s.replica.Authorize(actor, auth.ReadFeed, auth.Anywhere); err != nil {
		return Report{}, err
	}
	if err := checkReport(&report); err != nil {
		return Report{}, err
	}
	status := report.RouterStatus
	serving, _ := models.ParseCursor(status.Cursor)
	var refused models.Cursor
	if status.Refused != nil {
		refused, _ = models.ParseCursor(status.Refused.Cursor)
		reason := presentable(status.Refused.Reason)
		status.Refused = &models.RouterRefusal{Cursor: status.Refused.Cursor, Reason: reason}
	}
	status.ReadsSets = serving.Sets || refused.Sets
	isAboutCanary := serving.Canary != 0 || refused.Canary != 0
	s.lookUpName(ctx, actor, status.Name, isAboutCanary)

	v := s.replica.View()
	now := s.replica.Now()
	latest, files := newContact(status, actor.Token(), database.MillisOf(now))
	// A canary counts as healthy only while its routers report, so other replicas must hear of each report soon.
	urgent := serving.Canary != 0
	last, err := s.roster.note(latest, files, urgent, v)
	if err != nil {
		return Report{}, err
	}
	canary := v.CanaryCountingOn(&status, now)
	accepted := Report{View: v, Router: status.Name, Sources: report.Sources, Canary: canary}
	if report.Usage != nil {
		accepted.Usage = countsOfKnownFeatures(v, report.Usage, serving.Canary)
	}
	if accepted.Canary == nil {
		return accepted, nil
	}
	switch v.CursorWith(accepted.Canary, v.CursorFor(status.ReadsSets)) {
	case refused:
		accepted.Refusal = status.Refused
	case serving:
		accepted.Serving = true
		accepted.ServedBefore = last.servedCanary() == accepted.Canary.Change
	}
	return accepted, nil
}

// presentable makes a router's text safe to store and show. It mends a bad one, so the report still gets through.
func presentable(reason string) string {
	reason = strings.ToValidUTF8(strings.ReplaceAll(reason, "\x00", ""), "")
	return models.Clip(secrets.MaskText(reason), models.MaxRefusalChars)
}

// servedCanary returns the canary in the contact's cursor, or 0. The contact may be nil.
func (c *contact) servedCanary() int64 {
	if c == nil {
		return 0
	}
	serving, _ := models.ParseCursor(c.Cursor)
	return serving.Canary
}

// lookUpName asks the database who has a name, in the two cases where what this replica has heard is not
// enough: it would refuse the report, or the report could decide a canary. Other reports cost no query.
func (s *Service) lookUpName(ctx context.Context, actor state.Actor, name string, isAboutCanary bool) {
	holder, known, confirmed := s.roster.holderOf(name)
	disputed := known && holder != actor.Token()
	inDoubt := disputed || isAboutCanary && !confirmed
	if !inDoubt || actor.Stale() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, state.ProbeTimeout)
	defer cancel()
	_ = s.loadRouters(ctx, name) // without the database, this replica goes by what it has heard
}

// countsOfKnownFeatures sums up a report's usage of the features that are published, or in the router's canary.
func countsOfKnownFeatures(v *state.View, usage []models.FeatureCounts, canaryID int64) map[int64]models.Counts {
	canary := v.CanaryOf(canaryID)
	counts := map[int64]models.Counts{}
	for _, reported := range usage {
		ref := models.Ref{Kind: models.Feature, ID: reported.FeatureID}
		if v.Catalog.Item(ref) != nil || canary != nil && canary.Items[ref] {
			counts[ref.ID] = counts[ref.ID].Plus(reported.Counts).Capped()
		}
	}
	return counts
}
