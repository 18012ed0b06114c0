package replay

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// sentencesPerSet is how many of a feature set's members its verdict names.
const sentencesPerSet = 5

// Verdict says what the replay of a change has found, with a page of its items. If the published catalog has moved
// under the change, that starts a replay of what this affects.
func (s *Service) Verdict(ctx context.Context, actor state.Actor, id int64, w state.Window) (*models.Replay, error) {
	return s.AwaitVerdict(ctx, actor, id, w, nil)
}

// Glance is [Service.Verdict] for a panel. Where no router has ever replayed, it says just that, and so spares a large
// change the listing of its items.
func (s *Service) Glance(ctx context.Context, actor state.Actor, id int64, w state.Window) (*models.Replay, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, err := c.FindChange(id)
	if err != nil {
		return nil, err
	}
	if change.Status != models.InReview || matters(c, change) {
		return s.Verdict(ctx, actor, id, w)
	}
	edits, err := c.EditsOf(change)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(edits, needsReplay) {
		return s.Verdict(ctx, actor, id, w) // it has no items, and a router would make no difference
	}
	return &models.Replay{
		Verdict: models.ReplayUntested,
		Version: change.Version,
		Summary: models.Say("no router that replays changes is in contact"),
		Advice:  gapNoRouter.advice(),
	}, nil
}

// needsReplay reports whether an edit has a feature or a registration read differently.
func needsReplay(edit models.Edit) bool {
	return edit.Kind != models.FeatureSet && (edit.AltersRead() || edit.ChangesRead())
}

// AwaitVerdict is [Service.Verdict] once the replay has finished, or stop is closed. For someone who could have it
// replayed again, it first has what is untested tried again. With a nil stop it does neither.
func (s *Service) AwaitVerdict(
	ctx context.Context, actor state.Actor, id int64, w state.Window, stop <-chan struct{},
) (*models.Replay, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, err := c.FindChange(id)
	if err != nil {
		return nil, err
	}
	var cutoffs replaystore.Cutoffs
	if stop != nil && mayRepeat(c, change) == nil {
		cutoffs.Untested = database.MillisOf(c.Now)
	}
	running, err := s.refresh(ctx, id, cutoffs)
	if err != nil {
		return nil, err
	}
	if running && stop != nil {
		if err := s.awaitFinish(ctx, id, stop); err != nil {
			return nil, err
		}
	}
	return s.describe(s.replica.CallAs(ctx, actor), id, w)
}

// Repeat has a change replayed from the start, as after more of a cluster was copied.
func (s *Service) Repeat(ctx context.Context, actor state.Actor, id int64) error {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return err
	}
	if _, err := s.progressToRepeat(c, id); err != nil { // this also makes the plan, outside the lock
		return err
	}
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		p, err := s.progressToRepeat(tx.Call, id)
		if err != nil {
			return err
		}
		if !tx.HasReplayers {
			return nil
		}
		if err := p.renew(replaystore.Cutoffs{All: math.MaxInt64}); err != nil {
			return err
		}
		return tx.Audit("change.replayed", state.ChangeSubject(id), "v"+strconv.Itoa(p.change.Version))
	})
}

func (s *Service) progressToRepeat(c *state.Call, id int64) (*progress, error) {
	change, err := c.FindChange(id)
	if err != nil {
		return nil, err
	}
	if err := mayRepeat(c, change); err != nil {
		return nil, err
	}
	return s.progressOf(c, change)
}

// mayRepeat admits the owners of any team that the change concerns.
func mayRepeat(c *state.Call, change *store.Change) error {
	if !c.CanInAny(auth.Propose, change.Teams) && !c.CanInAny(auth.Propose, c.AskedTeams(change)) {
		if err := c.RequireIn(auth.Propose, change.Teams); err != nil {
			return err
		}
	}
	if change.Status != models.InReview {
		return models.Refuse(models.Conflicting, "that cannot be done to change %s, which is %s",
			change.ID, change.Status.Label())
	}
	return nil
}

func (s *Service) describe(c *state.Call, id int64, w state.Window) (*models.Replay, error) {
	change, err := c.FindChange(id)
	if err != nil {
		return nil, err
	}
	replay := &models.Replay{Verdict: models.ReplayUntested, Version: change.Version, Counts: countsOf(nil)}
	run, items, err := s.stored(c, change)
	if err != nil {
		return nil, err
	}
	if run != nil {
		replay.Acceptances = run.Acceptances
	}
	hasNoCounts := run == nil || run.Round == "" && len(items) == 0
	if hasNoCounts && change.Status != models.InReview {
		replay.Summary = models.Say("it is %s, and has no replay", change.Status.Label())
		return replay, nil
	}
	p, err := s.progressWith(c, change, run, items)
	if err != nil {
		return nil, err
	}
	outcomes := p.outcomes()
	replay.Page, err = pageOf(outcomes, w)
	if err != nil {
		return nil, err
	}
	sumUp(replay, outcomes)
	if change.Status != models.InReview {
		return replay, nil
	}
	return replay, s.addWhatFollows(replay, p, outcomes)
}

// addWhatFollows says what the verdict means for a change in review, and what the actor can do about it.
func (s *Service) addWhatFollows(replay *models.Replay, p *progress, outcomes []*outcome) (err error) {
	c, change := p.call, p.change
	replay.Exemption, err = s.hooks.Exemption(c, change)
	if err != nil {
		return err
	}
	held := holding(outcomes)
	replay.Unaccepted = digestOf(held)
	if len(held) > 0 && replay.Exemption == "" {
		replay.Blocker = whyHeld(held)
	}
	replay.AwaitedTeams = awaitedTeams(outcomes)
	replay.Can = models.ReplayAbilities{
		Repeat: c.HasReplayers && mayRepeat(c, change) == nil,
		Accept: !replay.Blocker.IsZero() && s.hooks.MayReview(c, change) == nil,
		Allow:  s.mayAllow(c, change, replay.AwaitedTeams),
	}
	return nil
}

func countsOf(outcomes []*outcome) map[models.ReplayVerdict]int {
	counts := map[models.ReplayVerdict]int{}
	for _, verdict := range models.ReplayVerdicts() {
		counts[verdict] = 0
	}
	for _, o := range outcomes {
		counts[o.verdict]++
	}
	return counts
}

// sumUp takes outcomes with the most worrying first.
func sumUp(replay *models.Replay, outcomes []*outcome) {
	if len(outcomes) == 0 {
		replay.Summary = models.Say("no feature or registration is read differently, so there is nothing to replay")
		return
	}
	replay.Verdict = outcomes[0].verdict
	replay.Counts = countsOf(outcomes)
	replay.Summary = firstOf(outcomes[:replay.Counts[replay.Verdict]])
	replay.Advice = outcomes[0].advice()
	for _, o := range outcomes {
		settled := o.item.SettledAt.Time()
		if !settled.IsZero() && (replay.CheckedAt.IsZero() || settled.Before(replay.CheckedAt)) {
			replay.CheckedAt = settled
		}
	}
	sets := setsOf(outcomes)
	replay.TotalSets = len(sets)
	replay.Sets = sets[:min(len(sets), models.DefaultPageSize)]
}

func setsOf(outcomes []*outcome) []models.ReplaySet {
	byID := map[int64]models.ReplaySet{}
	for _, o := range outcomes {
		for _, item := range o.sets {
			set, known := byID[item.ID]
			if !known {
				set = models.ReplaySet{
					ID: item.ID, Name: item.Meta.Name, Team: item.Meta.Team, Verdict: o.verdict, Counts: countsOf(nil),
				}
			}
			set.Counts[o.verdict]++
			if o.verdict == set.Verdict && set.Counts[o.verdict] <= sentencesPerSet {
				set.Sentences = append(set.Sentences, o.sentences(models.Verbatim(set.Name))...)
			}
			byID[item.ID] = set
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b models.ReplaySet) int {
		return cmp.Or(cmp.Compare(rankOf(a.Verdict), rankOf(b.Verdict)), cmp.Compare(a.Name, b.Name))
	})
}

// pageOf pages by position.
func pageOf(outcomes []*outcome, w state.Window) (models.Page[models.ReplayItem], error) {
	page := models.Page[models.ReplayItem]{Total: len(outcomes)}
	offset, err := strconv.ParseUint(cmp.Or(w.Cursor, "0"), 10, 31)
	if err != nil {
		return page, store.ErrBadCursor()
	}
	start := min(int(offset), len(outcomes))
	end := min(start+w.Size(), len(outcomes))
	for _, o := range outcomes[start:end] {
		page.Items = append(page.Items, models.ReplayItem{
			Ref:          o.ref,
			ReplayCounts: o.item.Counts,
			Title:        o.title,
			Verdict:      o.verdict,
			Differences:  o.differences.list(),
			Accepted:     o.differences != 0 && o.unaccepted() == 0,
			Sentences:    o.sentences(o.ref.Message()),
		})
	}
	if end < len(outcomes) {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}
