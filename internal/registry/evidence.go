package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/registry/registrystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// attachEvidence credits each outcome to the edited items that it was read through.
func (tx *txn) attachEvidence(live *liveRead, result *models.LiveResult) error {
	known, err := registrystore.EvidenceOf(tx.DB, live.change)
	if err != nil {
		return err
	}
	lostNow := map[models.Ref]bool{}
	for i, s := range live.subjects {
		outcome := outcomeOfChange(&result.Subjects[i])
		if outcome == models.ReadSkipped {
			continue
		}
		for _, item := range []*models.Item{s.after.Registration, s.after.Feature, s.after.Source} {
			if item == nil || lostNow[item.Ref()] || !changesReadOf(live.edits, item.Ref()) {
				continue
			}
			if !replacesEvidence(outcome, known[item.Ref()].Outcome) {
				continue
			}
			evidence := models.Evidence{Ref: item.Ref(), Outcome: outcome, Actor: tx.Actor.Name, At: tx.Now}
			if err := registrystore.SaveEvidence(tx.DB, live.change, evidence); err != nil {
				return err
			}
			known[item.Ref()] = evidence
			lostNow[item.Ref()] = outcome == models.ReadLost
		}
	}
	return nil
}

// changesReadOf reports whether edits alter what routers read of an item.
func changesReadOf(edits []models.Edit, ref models.Ref) bool {
	return slices.ContainsFunc(edits, func(edit models.Edit) bool { return edit.Ref() == ref && edit.ChangesRead() })
}

// Evidence says what live reads have shown of a change's current version.
func (r *Registry) Evidence(ctx context.Context, actor state.Actor, id int64) (models.ChangeEvidence, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.ChangeEvidence{}, err
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return models.ChangeEvidence{}, err
	}
	evidence, _, err := c.weighEvidence(change, edits)
	return evidence, err
}

// weighEvidence sums up a change's evidence, and returns the first edit for which a read is owed, or nil.
func (c *call) weighEvidence(change *store.Change, edits []models.Edit) (models.ChangeEvidence, *models.Edit, error) {
	sum := models.ChangeEvidence{Version: change.Version}
	known, err := registrystore.EvidenceOf(c.DB, change)
	if err != nil {
		return sum, nil, err
	}
	if len(known) == 0 && change.Status == models.Published {
		return sum, nil, nil // counting its readable edits is not worth rebuilding a past catalog
	}
	readable, err := c.readableEdits(change, edits)
	if err != nil {
		return sum, nil, err
	}
	sum.Readable = len(readable)
	var firstOwed *models.Edit
	for i, edit := range readable {
		switch {
		case known[edit.Ref()].Outcome == models.ReadFound:
			sum.Proven++
		case change.Status.IsOpen() && slices.ContainsFunc(edit.Teams(), c.requiresLiveRead):
			sum.Owed++
			if firstOwed == nil {
				firstOwed = &readable[i]
			}
		}
	}
	sum.Items = slices.SortedFunc(maps.Values(known), unprovenFirst)
	sum.Items = sum.Items[:min(len(sum.Items), models.DefaultPageSize)]
	return sum, firstOwed, nil
}

// unprovenFirst orders evidence by item, with the reads that found a value last.
func unprovenFirst(a, b models.Evidence) int {
	aFound, bFound := a.Outcome == models.ReadFound, b.Outcome == models.ReadFound
	switch {
	case aFound == bFound:
		return a.Compare(b.Ref)
	case aFound:
		return 1
	}
	return -1
}

// readableEdits leaves out deletes, LOCAL_FILL, sources without features, and edits that alter no read.
func (c *call) readableEdits(change *store.Change, edits []models.Edit) ([]models.Edit, error) {
	key := state.PartKey{Of: change.Fingerprint, Part: "readable " + c.outcomeKey(change)}
	return cache.GetOrCompute(c.r.replica.Caches().Edits, key, func() (readable []models.Edit, err error) {
		_, after, err := c.BeforeAndAfter(change, edits)
		if err != nil {
			return nil, err
		}
		for _, edit := range edits {
			if edit.After != nil && edit.ChangesRead() && after.ReadersOf(edit.Ref(), 1) != nil {
				readable = append(readable, edit)
			}
		}
		return readable, nil
	})
}

func (c *call) requiresLiveRead(name string) bool {
	team, _ := c.Directory.Team(name)
	return team.Policy.LiveRead
}

// owedLiveRead says which live read must come before anyone approves, or nothing.
func (c *call) owedLiveRead(change *store.Change, edits []models.Edit) (models.Message, error) {
	if c.ChangeStatus(change) == models.Approved || !slices.ContainsFunc(change.Teams, c.requiresLiveRead) {
		return models.Message{}, nil
	}
	sum, owed, err := c.weighEvidence(change, edits)
	if err != nil {
		return models.Message{}, err
	}
	if owed == nil {
		return models.Message{}, nil
	}
	subject := firstOfMany(owed.Ref().Message(), sum.Owed)
	return models.Say("before approval, team policy needs a live read that finds a value for %s", subject), nil
}

func (c *call) requireLiveRead(change *store.Change, edits []models.Edit) error {
	why, err := c.owedLiveRead(change, edits)
	if err != nil {
		return err
	}
	if !why.IsZero() {
		return &models.Error{Code: models.Conflicting, Message: why}
	}
	return nil
}
