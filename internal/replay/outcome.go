package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/judge"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/models"
)

// gap is why an item is untested. Its values are stored.
type gap string

const (
	gapNotRouted    gap = "not_routed"
	gapUnregistered gap = "unregistered"
	gapAwaited      gap = "awaited"
	gapNotRun       gap = "not_run"

	gapNoRouter   gap = "no_router"
	gapNotCurrent gap = "not_current"
	gapNoStore    gap = "no_store"
	gapNoTraffic  gap = "no_traffic"

	gapSilent     gap = "silent"
	gapStoreFails gap = "store_fails"
	gapNoValues   gap = "no_values"
	gapMoving     gap = "moving"
	gapConversion gap = "conversion"
)

// differences has a bit for each of differenceKinds. Those are stored, so their order is fixed.
type differences int

const (
	lost differences = 1 << iota
	changed
	failed
	findsNothing
	lacksEvidence
)

var differenceKinds = [...]models.ReplayDifference{
	models.DifferenceLost,
	models.DifferenceChanged,
	models.DifferenceFailed,
	models.DifferenceFindsNothing,
	models.DifferenceUntested,
}

func (d differences) list() []models.ReplayDifference {
	var kinds []models.ReplayDifference
	for i, kind := range differenceKinds {
		if d&(1<<i) != 0 {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// differencesIn names the ways in which some counts hold a change.
func differencesIn(s *subject, counts models.ReplayCounts) differences {
	switch {
	case counts.Keys == 0:
		return 0
	case s.isDeleted():
		return lost // its callers will get errors, even for a key without a value
	case judge.CompareKeys(counts) == judge.Worse:
		return kindsIn(counts)
	case s.isNew() && counts.Gained == 0:
		return findsNothing
	}
	return 0
}

func kindsIn(counts models.ReplayCounts) differences {
	var found differences
	if counts.Lost > 0 {
		found |= lost
	}
	if counts.Changed > 0 {
		found |= changed
	}
	if counts.Failed > 0 {
		found |= failed
	}
	return found
}

// gapIn says why some counts that show no difference are no evidence either, or nothing.
func gapIn(s *subject, counts models.ReplayCounts, converted bool) gap {
	switch {
	case differencesIn(s, counts) != 0:
		return ""
	case judge.CompareKeys(counts) == judge.NotWorse:
		if s.reconverts && !converted {
			return gapConversion
		}
		return ""
	case counts.Unread > 0:
		return gapStoreFails
	case counts.Keys == 0:
		return gapNoTraffic
	case counts.Moving > 0:
		return gapMoving
	}
	return gapNoValues
}

// outcome is the verdict on one subject.
type outcome struct {
	*subject
	item        replaystore.Item
	verdict     models.ReplayVerdict
	differences differences
	// untestedFor is set if the verdict is untested, and awaited too if that is for lack of an approval.
	untestedFor gap
	awaited     []string
	// strictTeam is set if that team's policy does not let it be untested.
	strictTeam string
}

func (o *outcome) unaccepted() differences { return o.differences &^ differences(o.item.Accepted) }

// outcomes lists the verdicts, the most worrying first.
func (p *progress) outcomes() []*outcome {
	var all []*outcome
	for _, s := range p.plan.subjects {
		o := p.outcomeOf(s)
		if !s.extra || o.verdict == models.ReplayDiffers || o.verdict == models.ReplaySame {
			all = append(all, o)
		}
	}
	slices.SortStableFunc(all, func(a, b *outcome) int { return a.rank() - b.rank() })
	return all
}

// rank goes by the verdict, and then puts first what holds the change.
func (o *outcome) rank() int {
	rank := 2 * rankOf(o.verdict)
	if o.unaccepted() == 0 {
		rank++
	}
	return rank
}

func rankOf(verdict models.ReplayVerdict) int { return slices.Index(models.ReplayVerdicts(), verdict) }

func (p *progress) outcomeOf(s *subject) *outcome {
	item, found := p.itemOf(s)
	o := &outcome{subject: s, item: item, differences: differencesIn(s, item.Counts)}
	switch {
	case s.gap != "":
		o.untestedFor = s.gap
	case p.isOpen(s) && p.canRun():
		o.verdict = models.ReplayPending
		o.differences = 0
		o.item.Counts = models.ReplayCounts{}
		return o
	case o.differences != 0:
		o.verdict = models.ReplayDiffers
		return o
	case found && item.SettledAt != 0 && item.Gap == "":
		o.verdict = models.ReplaySame
		return o
	case gap(item.Gap) == gapAwaited && p.awaitedBy(s) != nil:
		o.untestedFor = gapAwaited
		o.awaited = p.awaitedBy(s)
	case item.Gap != "" && gap(item.Gap) != gapAwaited:
		o.untestedFor = gap(item.Gap)
	case p.change.Status == models.InReview:
		o.untestedFor = gapNoRouter
	default:
		o.untestedFor = gapNotRun
	}
	o.verdict = models.ReplayUntested
	o.strictTeam = p.strictTeamOf(s)
	if o.strictTeam != "" || o.untestedFor == gapAwaited {
		o.differences = lacksEvidence
	}
	return o
}

// strictTeamOf returns a team that reads a subject, or owns a part of it, and requires a replay.
func (p *progress) strictTeamOf(s *subject) string {
	nobodyReads := s.gap != "" && s.isNew()
	if len(p.strictTeams) == 0 || nobodyReads {
		return ""
	}
	items := slices.Clone(s.sets)
	for _, chain := range s.chains() {
		items = append(items, chain.Registration, chain.Feature, chain.Source)
	}
	for _, item := range items {
		if item != nil && slices.Contains(p.strictTeams, item.Meta.Team) {
			return item.Meta.Team
		}
	}
	return ""
}

// holding returns the outcomes with a difference that nobody has accepted.
func holding(outcomes []*outcome) []*outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.unaccepted() == 0 })
}

// digestOf stands for some items and their unaccepted kinds of difference. It is empty for none.
func digestOf(held []*outcome) string {
	if len(held) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, o := range held {
		fmt.Fprintln(hash, o.ref.Kind, o.ref.ID, o.unaccepted())
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// awaitedTeams lists, sorted, the teams that some of the outcomes wait for.
func awaitedTeams(outcomes []*outcome) []string {
	var teams []string
	for _, o := range outcomes {
		for _, team := range o.awaited {
			if !slices.Contains(teams, team) {
				teams = append(teams, team)
			}
		}
	}
	slices.Sort(teams)
	return teams
}
