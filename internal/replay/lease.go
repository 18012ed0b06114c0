package replay

import (
	"context"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	// LeaseTime is how long a router has to report.
	LeaseTime = 15 * time.Second
	// catchUpTime is how long replays wait for a router that is behind, as each is for a moment after a release.
	catchUpTime = 3 * time.Second
)

// Lease gives a router a piece of the replay that has waited longest, among those that it can help with.
// The work holds secrets.
func (s *Service) Lease(ctx context.Context, actor state.Actor, offer models.ReplayOffer) (*models.ReplayWork, error) {
	c, err := s.routerCall(ctx, actor)
	if err != nil {
		return nil, err
	}
	if err := checkOffer(&offer); err != nil {
		return nil, err
	}
	known, err := replaystore.FindReplayer(c.DB, offer.Router)
	if err != nil {
		return nil, err
	}
	if known == nil {
		known = &replaystore.Replayer{}
	}
	runs, err := replaystore.RunningRuns(c.DB, maxRunning)
	if err != nil {
		return nil, err
	}

	readiness, mayCatchUp := readinessOf(c.View, &offer, known.Readiness)
	matcher := newMatcher(&offer, c.Catalog)
	work := &models.ReplayWork{}
	for i := range runs {
		round := roundOf(c.View, &runs[i])
		passes := slices.Contains(known.Readiness.Passed, round)
		switch {
		case passes:
		case readiness.NotCurrentSince != 0:
			passes = !mayCatchUp
		case work.Lease == "" && runs[i].Lease == "":
			work, passes, err = s.leaseFrom(ctx, c, &runs[i], matcher)
			if err != nil {
				return nil, err
			}
		}
		if passes {
			readiness.Passed = append(readiness.Passed, round)
		}
	}
	defer s.tendSoon()
	return work, s.keepInContact(ctx, &replaystore.Replayer{Name: offer.Router, Readiness: readiness}, "readiness")
}

// maxOfferedNames bounds each of the short lists of an offer.
const maxOfferedNames = 1000

func checkOffer(offer *models.ReplayOffer) error {
	if err := (models.RouterIdentity{Name: offer.Router}).Check(); err != nil {
		return err
	}
	samples := max(len(offer.Features), len(offer.Registrations))
	names := max(len(offer.SourceTypes), len(offer.Conversions), len(offer.Understands), len(offer.KeyNames))
	if samples > models.MaxOfferedSamples || names > maxOfferedNames {
		return models.Refuse(models.TooLarge,
			"an offer can list up to %s features and as many registrations, and %s of anything else",
			models.MaxOfferedSamples, maxOfferedNames)
	}
	return nil
}

// readinessOf keeps of an offer what will explain an untested item. A router that is not current gets no work,
// because its samples may be of other rows than the published ones.
func readinessOf(
	view *state.View, offer *models.ReplayOffer, last replaystore.Readiness,
) (readiness replaystore.Readiness, mayCatchUp bool) {
	readiness.SourceTypes = offer.SourceTypes
	readiness.Understands = slices.DeleteFunc(models.Extensions(), func(name string) bool {
		return !slices.Contains(offer.Understands, name)
	})
	cursor, _ := models.ParseCursor(offer.Cursor) // one that is malformed names no state, and so is behind
	if cursor == view.CursorFor(cursor.Sets) {
		return readiness, false
	}
	readiness.NotCurrentSince = fromNow(0)
	if last.NotCurrentSince != 0 && last.BehindAt == offer.Cursor {
		readiness.NotCurrentSince = last.NotCurrentSince
	}
	readiness.BehindAt = cursor.String()
	inCanary := view.CanaryOf(cursor.Canary) != nil
	return readiness, !inCanary && readiness.NotCurrentSince > fromNow(-catchUpTime)
}

// leaseFrom leases a piece of one run. The work is empty if the router passes, or if another was quicker.
func (s *Service) leaseFrom(
	ctx context.Context, c *state.Call, listed *replaystore.Run, m *matcher,
) (work *models.ReplayWork, passes bool, err error) {
	none := &models.ReplayWork{}
	p, err := s.progressOfID(c, listed.ChangeID)
	if err != nil {
		return nil, false, err
	}
	if p.run == nil || p.run.Stamp != listed.Stamp {
		return none, false, nil
	}
	if awaited := p.awaitedItems(m); len(awaited) > 0 {
		return none, false, s.saveAwaited(ctx, p.run, awaited) // the router is called again for the rest
	}
	work, leased := p.pieceFor(m)
	if work == nil {
		return none, true, nil
	}
	run := p.run
	run.Router = m.offer.Router
	run.Lease = strconv.FormatInt(run.ChangeID, 10) + "-" + store.NewStamp()
	run.Leased = leased
	taken := false
	err = s.replica.WriteAside(ctx, func(db *gorm.DB) (err error) {
		run.LeaseEndsAt = fromNow(LeaseTime)
		unchanged := replaystore.IfStamp(listed.Stamp)
		taken, err = replaystore.UpdateRunIf(db, unchanged, run, "router", "lease", "lease_ends_at", "leased")
		return err
	})
	if err != nil || !taken {
		return none, false, err
	}
	work.Lease = run.Lease
	return work, false, nil
}
