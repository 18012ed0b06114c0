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
	// Sources and Counts are what the router has read, of any ids. Counts is nil for a router that does not count.
	Sources []models.SourceCounts
	Counts  *models.ReadCounts
	Side    Side

	// Canary is the running canary that has chosen the router, or nil. Refusal is set if the router has refused it.
	Canary  *state.Canary
	Refusal *models.RouterRefusal
}

// Side says whether the reads in a report were made with a canary.
type Side int

// The sides.
const (
	NeitherSide   Side = iota // as with a canary that has ended, or has not chosen the router
	WithoutCanary             // by a router that no canary has chosen
	BeforeCanary              // by a chosen router, until it got its canary. The last few may have been with it
	WithCanary
)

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
	counts := countsOf(&report)
	status.CountsReads = counts != nil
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
	accepted := Report{View: v, Router: status.Name, Sources: report.Sources, Counts: counts, Canary: canary}
	hadNone := last.servedCanary() == 0
	if accepted.Canary == nil {
		if serving.Canary == 0 && hadNone {
			accepted.Side = WithoutCanary
		}
		return accepted, nil
	}
	if serving.Canary == 0 && hadNone {
		accepted.Side = BeforeCanary
	}
	switch v.CursorWith(accepted.Canary, v.CursorFor(status.ReadsSets)) {
	case refused:
		accepted.Refusal = status.Refused
	case serving:
		if last.servedCanary() == accepted.Canary.Change {
			accepted.Side = WithCanary
		} else if last != nil && hadNone {
			accepted.Side = BeforeCanary
		}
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

// countsOf returns a report's counts, in whichever form it has them, or nil.
func countsOf(report *models.RouterReport) *models.ReadCounts {
	if report.Usage == nil {
		return report.Counts
	}
	counts := &models.ReadCounts{Features: make([]models.ItemCounts, len(report.Usage))}
	for i, usage := range report.Usage {
		outcomes := models.Outcomes{Reads: usage.Reads, Misses: usage.Misses, Errors: usage.Errors, Calls: usage.Calls}
		// This form does not count empty calls. At worst, the reads that gave no value made up whole calls.
		outcomes.EmptyCalls = int64(float64(usage.Calls) * outcomes.Share(usage.Misses+usage.Errors))
		counts.Features[i] = models.ItemCounts{ID: usage.FeatureID, Outcomes: outcomes, Micros: usage.Micros}
	}
	return counts
}
