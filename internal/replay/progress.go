package replay

import (
	"slices"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// progress is how far the replay of a change has come, as one call sees it.
type progress struct {
	*access
	// run is nil if this version of the change has none.
	run *replaystore.Run
	// items are shared, and must not be modified.
	items replaystore.Items
	// strictTeams are those of the teams that must approve whose policy requires a replay.
	strictTeams []string
}

// itemBytes is about what an item takes in a map.
const itemBytes = 300

func weighItems(items replaystore.Items) cache.Weight {
	return cache.Weight{Own: len(items) * itemBytes}
}

func (s *Service) progressOf(c *state.Call, change *store.Change) (*progress, error) {
	run, items, err := s.stored(c, change)
	if err != nil {
		return nil, err
	}
	return s.progressWith(c, change, run, items)
}

// progressOfID is for a change that has a run, and so exists.
func (s *Service) progressOfID(c *state.Call, id int64) (*progress, error) {
	change, err := store.FindChange(c.DB, id)
	if err != nil {
		return nil, err
	}
	if change == nil {
		return nil, models.Refuse(models.NotFound, "there is no change %s", id)
	}
	return s.progressOf(c, change)
}

// stored returns the run of a change's current version, if it has one.
func (s *Service) stored(c *state.Call, change *store.Change) (*replaystore.Run, replaystore.Items, error) {
	run, err := replaystore.FindRun(c.DB, change.ID)
	if err != nil {
		return nil, nil, err
	}
	return s.withItems(c, change, run)
}

// withItems is [Service.stored] for a run that has been read, and may be nil.
func (s *Service) withItems(
	c *state.Call, change *store.Change, run *replaystore.Run,
) (*replaystore.Run, replaystore.Items, error) {
	// Publishing in stages gives a change one more version, which is the first part of what was replayed.
	if run == nil || run.Version != change.Version && change.Status != models.Published {
		return nil, nil, nil
	}
	items, err := cache.GetOrCompute(s.items, state.PartKey{Of: run.Stamp}, func() (replaystore.Items, error) {
		return replaystore.ItemsOf(c.DB, change.ID)
	})
	return run, items, err
}

func (s *Service) progressWith(
	c *state.Call, change *store.Change, run *replaystore.Run, items replaystore.Items,
) (*progress, error) {
	plan, err := s.planOf(c, change)
	if err != nil {
		return nil, err
	}
	a := &access{call: c, change: change, plan: plan, awaited: map[reach][]string{}}
	if run != nil {
		a.locations = run.Locations
	}
	return &progress{access: a, run: run, items: items, strictTeams: strictTeams(c, change)}, nil
}

func strictTeams(c *state.Call, change *store.Change) []string {
	var strict []string
	for _, name := range change.Teams {
		if team, _ := c.Directory.Team(name); team.Policy.Replay {
			strict = append(strict, name)
		}
	}
	for _, consumer := range change.Consent.Consumers {
		team, _ := c.Directory.Team(consumer.Team)
		if team.Policy.Replay && consumer.OnlyTold == "" && c.ExemptionOf(consumer.Team, change.Authors) == "" {
			strict = append(strict, consumer.Team)
		}
	}
	return strict
}

func (p *progress) isRunning() bool { return p.run != nil && p.run.Running }

// canRun reports whether the replay is running, or will be when someone asks for its verdict.
func (p *progress) canRun() bool {
	return p.isRunning() || p.change.Status == models.InReview && p.call.HasReplayers
}

// itemOf returns what was found for a subject. If the rows that it reads through have changed since, that is nothing.
func (p *progress) itemOf(s *subject) (item replaystore.Item, found bool) {
	item, found = p.items[s.ref]
	if !found || item.Basis != s.basis {
		return replaystore.Item{Basis: s.basis, Accepted: item.Accepted}, false
	}
	return item, true
}

// isOpen reports whether a subject has yet to be settled. An approval opens those that were waiting for it.
func (p *progress) isOpen(s *subject) bool {
	if s.gap != "" {
		return false
	}
	item, _ := p.itemOf(s)
	return item.SettledAt == 0 || gap(item.Gap) == gapAwaited && p.awaitedBy(s) == nil
}

// needsRenewal reports whether any subject is open, or would be by some cutoffs.
func (p *progress) needsRenewal(cutoffs replaystore.Cutoffs) bool {
	return slices.ContainsFunc(p.plan.subjects, func(s *subject) bool {
		item, found := p.itemOf(s)
		return p.isOpen(s) || found && s.gap == "" && cutoffs.Picks(&item)
	})
}

// ensureRun gives the change's version a run that is not running, unless it has one.
func (p *progress) ensureRun() error {
	if p.run != nil {
		return nil
	}
	p.run = &replaystore.Run{ChangeID: p.change.ID, Version: p.change.Version}
	return replaystore.ReplaceRun(p.call.DB, p.run)
}

// renew starts a round, in which every router is asked anew. The call holds the lock on the state.
func (p *progress) renew(cutoffs replaystore.Cutoffs) error {
	if err := p.ensureRun(); err != nil {
		return err
	}
	p.run.Round = store.NewStamp()
	p.run.Running = true
	p.run.Router = ""
	p.run.Lease = "" // its reads may be from before whatever the renewal is for
	p.run.Locations = nil
	if err := replaystore.UpdateRun(p.call.DB, p.run, "round", "running", "router", "lease", "locations"); err != nil {
		return err
	}
	return replaystore.Unsettle(p.call.DB, p.change.ID, cutoffs)
}
