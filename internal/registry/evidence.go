package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/registry/registrystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// attachEvidence credits each outcome to the edited items that it was read through. A value
// that was found stays proof, whatever other keys give later.
func (tx *txn) attachEvidence(live *liveRead, result *models.LiveResult) error {
	known, err := registrystore.EvidenceOf(tx.DB, live.change)
	if err != nil {
		return err
	}
	for i, s := range live.subjects {
		outcome := models.OutcomeOf(result.Subjects[i].After)
		if outcome == models.ReadSkipped {
			continue
		}
		for _, item := range []*models.Item{s.after.Registration, s.after.Feature, s.after.Source} {
			if item == nil || known[item.Ref()].Outcome == models.ReadFound ||
				!slices.ContainsFunc(live.edits, func(e models.Edit) bool { return e.Ref() == item.Ref() && e.ChangesRead() }) {
				continue
			}
			known[item.Ref()] = models.Evidence{Ref: item.Ref(), Outcome: outcome, Actor: tx.Actor.Name, At: tx.Now}
			if err := registrystore.SaveEvidence(tx.DB, live.change, known[item.Ref()]); err != nil {
				return err
			}
		}
	}
	return nil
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

// weighEvidence also returns the first edit for which a read is owed.
func (c *call) weighEvidence(change *store.Change, edits []models.Edit) (sum models.ChangeEvidence, owed *models.Edit, err error) {
	known, err := registrystore.EvidenceOf(c.DB, change)
	if err != nil || len(known) == 0 && change.Status == models.Published { // not worth rebuilding a past catalog for
		return models.ChangeEvidence{Version: change.Version}, nil, err
	}
	readable, err := c.readableEdits(change, edits)
	sum = models.ChangeEvidence{Version: change.Version, Readable: len(readable)}
	for i, edit := range readable {
		if known[edit.Ref()].Outcome == models.ReadFound {
			sum.Proven++
		} else if change.Status.IsOpen() && slices.ContainsFunc(edit.Teams(), c.requiresLiveRead) {
			sum.Owed, owed = sum.Owed+1, cmp.Or(owed, &readable[i])
		}
	}
	found := func(e models.Evidence) int { return map[bool]int{true: 1}[e.Outcome == models.ReadFound] }
	sum.Items = slices.SortedFunc(maps.Values(known), func(a, b models.Evidence) int { return cmp.Or(found(a)-found(b), a.Compare(b.Ref)) })
	sum.Items = sum.Items[:min(len(sum.Items), models.DefaultPageSize)]
	return sum, owed, err
}

// readableEdits leaves out deletes, LOCAL_FILL, sources without features, and edits that alter no read.
func (c *call) readableEdits(change *store.Change, edits []models.Edit) ([]models.Edit, error) {
	key := state.PartKey{Of: change.Fingerprint, Part: "readable " + c.outcomeKey(change)}
	return cache.GetOrCompute(c.r.replica.Caches().Edits, key, func() (readable []models.Edit, err error) {
		_, after, err := c.outcome(change, edits)
		for i := 0; err == nil && i < len(edits); i++ {
			if edits[i].After != nil && edits[i].ChangesRead() && after.ReadersOf(edits[i].Ref(), 1) != nil {
				readable = append(readable, edits[i])
			}
		}
		return readable, err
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
	if owed == nil {
		return models.Message{}, err
	}
	subject := owed.Ref().Message()
	if sum.Owed > 1 {
		subject = models.Say("%s (and %s more)", subject, sum.Owed-1)
	}
	return models.Say("before approval, team policy needs a live read that finds a value for %s", subject), err
}

func (c *call) requireLiveRead(change *store.Change, edits []models.Edit) error {
	why, err := c.owedLiveRead(change, edits)
	if err == nil && !why.IsZero() {
		return &models.Error{Code: models.Conflicting, Message: why}
	}
	return err
}
