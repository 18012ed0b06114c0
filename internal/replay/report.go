package replay

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Limits on what a report says of one store.
const (
	maxServers       = 1000
	maxLocationBytes = 200 // of a server's name, or of the prefix
)

func errLeaseEnded() error {
	return models.Refuse(models.Gone, "the lease has ended, or was never given; ask for new work")
}

// Report takes what came of a lease, and ends it.
func (s *Service) Report(ctx context.Context, actor state.Actor, report models.ReplayReport) error {
	c, err := s.routerCall(ctx, actor)
	if err != nil {
		return err
	}
	number, _, _ := strings.Cut(report.Lease, "-")
	id, _ := models.ParseID(number)
	run, err := replaystore.FindRun(c.DB, id)
	if err != nil {
		return err
	}
	if run == nil || run.Lease == "" || run.Lease != report.Lease {
		return errLeaseEnded()
	}
	if err := checkReport(&report, &run.Leased); err != nil {
		return err
	}
	if err := s.keepInContact(ctx, &replaystore.Replayer{Name: run.Router}); err != nil {
		return err
	}
	return s.endLease(ctx, c, id, &report)
}

// checkReport refuses what the lease cannot have given.
func checkReport(report *models.ReplayReport, leased *replaystore.Leased) error {
	if len(report.Locations) != len(leased.Stores) || slices.ContainsFunc(report.Locations, isOversized) {
		return models.RefuseField("locations", "give one location for each source of the lease, with short names")
	}
	unreported := make(map[models.Ref]bool, len(leased.Tasks))
	for _, task := range leased.Tasks {
		unreported[task.Ref] = len(leased.Stores) == 0
	}
	causes := []models.ReplayCause{
		"", models.CauseClientFile, models.CauseStore, models.CauseConversion, models.CauseRequest,
	}
	for i := range report.Results {
		result := &report.Results[i]
		if !unreported[result.Ref] {
			return models.RefuseField("results", "result %s is not for a task of the lease, or repeats one", i+1)
		}
		unreported[result.Ref] = false
		if !addsUp(result.ReplayCounts, leased.Keys) || !slices.Contains(causes, result.Cause) {
			return models.RefuseField("results",
				"the counts of %s must add up to at most %s keys, and its cause must be a known one",
				result.Ref, leased.Keys)
		}
	}
	return nil
}

func isOversized(location models.Location) bool {
	isLong := func(text string) bool { return len(text) > maxLocationBytes }
	hasLongText := isLong(location.Prefix) || slices.ContainsFunc(location.Servers, isLong)
	return hasLongText || len(location.Servers) > maxServers
}

func addsUp(c models.ReplayCounts, most int) bool {
	for _, count := range [...]int{c.Keys, c.Same, c.Changed, c.Lost, c.Gained, c.Failed, c.Empty, c.Moving, c.Unread} {
		if count < 0 || count > most {
			return false
		}
	}
	return c.Keys == c.Same+c.Changed+c.Lost+c.Gained+c.Failed && c.Empty+c.Moving <= c.Same && c.Keys+c.Unread <= most
}

// endLease saves what a checked report says. One that says nothing stands for a router that did not answer.
func (s *Service) endLease(ctx context.Context, c *state.Call, id int64, report *models.ReplayReport) error {
	p, err := s.progressOfID(c, id)
	if err != nil {
		return err
	}
	run := p.run
	if run == nil || run.Lease != report.Lease {
		return errLeaseEnded()
	}
	found := p.findingsOf(report)
	if run.Locations == nil {
		run.Locations = map[string]models.Location{}
	}
	for i, location := range report.Locations {
		run.Locations[run.Leased.Stores[i]] = location
	}
	run.Lease = ""
	run.Leased = replaystore.Leased{}

	defer s.tendSoon()
	return s.writeAside(ctx, func(tx *gorm.DB) error {
		stillLeased := replaystore.IfLease(report.Lease)
		ended, err := replaystore.UpdateRunIf(tx, stillLeased, run, "lease", "leased", "locations")
		if err != nil {
			return err
		}
		if !ended {
			return errLeaseEnded()
		}
		return replaystore.SaveFindings(tx, id, found)
	})
}

func (p *progress) findingsOf(report *models.ReplayReport) replaystore.Items {
	results := make(map[models.Ref]*models.ReplayResult, len(report.Results))
	for i := range report.Results {
		results[report.Results[i].Ref] = &report.Results[i]
	}
	isSilent := len(report.Results) == 0 && len(report.Locations) == 0
	found := replaystore.Items{}
	for _, task := range p.run.Leased.Tasks {
		s := p.plan.byRef[task.Ref]
		switch {
		case s == nil || s.basis != task.Basis: // a release has moved the rows that it was read through
		case isSilent:
			found[s.ref] = p.afterSilence(s)
		case results[s.ref] != nil:
			found[s.ref] = p.afterResult(s, results[s.ref], task.Convert)
		}
	}
	return found
}

func (p *progress) afterResult(s *subject, result *models.ReplayResult, converted bool) replaystore.Item {
	finding := replaystore.Finding{Counts: result.ReplayCounts, Cause: result.Cause}
	if result.Keys < models.MinReplayKeys {
		finding = replaystore.Finding{Counts: models.ReplayCounts{Unread: result.Unread}}
	}
	why := gapIn(s, finding.Counts, converted)
	if finding.Counts.Keys == 0 {
		finding.Counts.Unread = 0
	}
	if why == "" {
		return replaystore.Item{Basis: s.basis, SettledAt: database.MillisOf(p.call.Now), Finding: finding}
	}

	item := p.afterAttempt(s, why)
	item.Tried = append(item.Tried, p.run.Router)
	if differencesIn(s, item.Counts) == 0 { // only evidence clears a difference
		item.Counts = finding.Counts
	}
	if s.extra {
		return p.giveUp(s, item, why) // most features have no other ids, and that is no reason to ask a whole fleet
	}
	return item
}

// afterSilence lets the router try once more, since it may be the answer to its call that was lost.
func (p *progress) afterSilence(s *subject) replaystore.Item {
	last, _ := p.itemOf(s)
	item := p.afterAttempt(s, gapSilent)
	if last.Round == p.run.Round && gap(last.Gap) == gapSilent {
		item.Tried = append(item.Tried, p.run.Router)
	}
	return item
}

// afterAttempt returns a subject's item after an attempt that gave no verdict. It stays open for other routers.
func (p *progress) afterAttempt(s *subject, why gap) replaystore.Item {
	item, _ := p.itemOf(s)
	item.Tried = slices.Clone(item.Tried)
	if item.Round != p.run.Round {
		item.Tried = nil
	}
	item.Round = p.run.Round
	item.Gap = string(why)
	return item
}
