package replay

import (
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Counts can leak: whoever writes a change chooses what is compared. So a store that its authors may not read live
// is not read for them, until someone who answers for that store has approved.

// reach is one way in which a subject gets at values.
type reach struct {
	store string
	// featureTeam is set if the feature and its source read what the published ones do. Its values are that team's.
	featureTeam string
	// start is what every id begins with. It is known only if the change makes new reads.
	start    string
	newReads bool
	// secretTeam is set if the router would be sent that team's secret beside a setting that nobody has reviewed.
	secretTeam string
}

func (p *planner) reachesOf(s *subject) []reach {
	var reaches []reach
	for _, chain := range s.chains() {
		facts := p.factsOf(chain.Source)
		r := reach{store: facts.store}
		published := p.before.Unmasked(chain.Feature.Ref())
		if facts.reviewed && models.ReadAlike(published, chain.Feature) {
			r.featureTeam = published.Meta.Team
		}
		if facts.redirectsSecret {
			r.secretTeam = p.before.Item(chain.Source.Ref()).Meta.Team
		}
		if chain == s.after {
			r.newReads = r.featureTeam == "" || s.isNew() || s.before.Registration != chain.Registration
		}
		if r.newReads && chain.Registration != nil {
			const unknown = "\x00"
			input := models.KeyInput{Key: unknown, Bucket: unknown, EntityType: unknown}
			r.start, _, _ = strings.Cut(chain.Registration.KeyRule().Build(input), unknown)
		}
		reaches = append(reaches, r)
	}
	return reaches
}

// redirectsSecret reports whether an edit of a source that holds a secret sets something that only a site's own
// router acts on. That could be an address, to which the router would then take the secret.
func redirectsSecret(published, edited *models.Item) bool {
	if published == nil || published == edited || !published.Masked().HasMask() {
		return false
	}
	was, declared := published.Config(), edited.ForRouter(edited.SourceType()).Config()
	return slices.ContainsFunc(edited.Config(), func(setting models.Member) bool {
		return declared.Get(setting.Key) == "" && !setting.Value.Equal(was.Get(setting.Key))
	})
}

// access says whose approval the subjects of one change still wait for.
type access struct {
	call      *state.Call
	change    *store.Change
	plan      *plan
	locations map[string]models.Location
	awaited   map[reach][]string
}

// awaitedBy returns the teams of which one must approve before a subject is read, or nil.
func (a *access) awaitedBy(s *subject) []string {
	for _, r := range s.reaches {
		teams, known := a.awaited[r]
		if !known {
			teams = a.awaitedFor(r)
			a.awaited[r] = teams
		}
		if len(teams) > 0 {
			return teams
		}
	}
	return nil
}

func (a *access) awaitedFor(r reach) []string {
	if r.secretTeam != "" && !a.isApprovedByOneOf([]string{r.secretTeam}) {
		return []string{r.secretTeam}
	}
	holders := slices.Clone(a.plan.holders[r.store])
	if r.featureTeam != "" {
		holders = append(holders, r.featureTeam)
	}
	for _, teams := range [...][]string{holders, a.neighboursOf(r)} {
		if len(teams) > 0 && !a.authorsAreInOneOf(teams) && !a.isApprovedByOneOf(teams) {
			return slices.Compact(slices.Sorted(slices.Values(teams)))
		}
	}
	return nil
}

// neighboursOf returns the teams whose keys some new reads get at, where a router has said that several sources
// share a server. As in a live read, a key belongs to the sources with the longest prefix of it.
func (a *access) neighboursOf(r reach) []string {
	location := a.locations[r.store]
	if !r.newReads || len(location.Servers) == 0 {
		return nil
	}
	isShared := func(server string) bool { return slices.Contains(location.Servers, server) }
	byPrefix := map[string][]string{}
	for store, teams := range a.plan.holders {
		other := a.locations[store]
		if slices.ContainsFunc(other.Servers, isShared) {
			byPrefix[other.Prefix] = append(byPrefix[other.Prefix], teams...)
		}
	}
	start := location.Prefix + r.start
	for length := len(start); length >= 0; length-- {
		teams, held := byPrefix[start[:length]]
		if held && length == len(location.Prefix) && r.featureTeam != "" {
			return nil // the feature's own table
		}
		if held {
			return teams
		}
	}
	if location.Prefix == "" { // a source without a table of its own opens all of the store
		return slices.Concat(slices.Collect(maps.Values(byPrefix))...)
	}
	return nil
}

func (a *access) authorsAreInOneOf(teams []string) bool {
	return !slices.ContainsFunc(a.change.Authors, func(author string) bool {
		return !a.canInOneOf(author, auth.Propose, teams)
	})
}

func (a *access) isApprovedByOneOf(teams []string) bool {
	return slices.ContainsFunc(a.change.Approvers, func(approver string) bool {
		return a.canInOneOf(approver, auth.Review, teams)
	})
}

func (a *access) canInOneOf(user string, action auth.Action, teams []string) bool {
	own := a.call.Directory.TeamsOf(user, action)
	return own.All || slices.ContainsFunc(teams, func(team string) bool { return slices.Contains(own.Named, team) })
}

func (s *subject) makesNewReads() bool {
	return slices.ContainsFunc(s.reaches, func(r reach) bool { return r.newReads })
}

// unlocated lists the stores that a router must locate before it makes new reads. There are none if that can make
// no difference.
func (a *access) unlocated() []string {
	isOpen := true
	for _, teams := range a.plan.holders {
		isOpen = isOpen && (a.authorsAreInOneOf(teams) || a.isApprovedByOneOf(teams))
	}
	if isOpen {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.plan.sources)), func(store string) bool {
		_, located := a.locations[store]
		return located
	})
}
