package models

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on what a router says of itself. docs/delivery.md lists them.
const (
	MaxLabels          = 20
	MaxRouterNameChars = 128 // also a label's key or value, and a version
	MaxRefusalChars    = 1000
)

// RouterSilence is how long a router may go without a report before it counts as silent.
const RouterSilence = 90 * time.Second

// Labels describe a router, as in zone=east.
type Labels map[string]string

// ParseLabels reads labels written as key=value.
func ParseLabels(pairs []string) (Labels, error) {
	labels := Labels{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if _, repeated := labels[key]; repeated {
			return nil, RefuseField("labels", "the label %q is given twice", Clip(key, MaxRouterNameChars))
		}
		labels[key] = value
	}
	return labels, labels.Check()
}

// Pairs is the inverse of [ParseLabels], in order of key.
func (l Labels) Pairs() []string {
	pairs := slices.Sorted(maps.Keys(l))
	for i, key := range pairs {
		pairs[i] = key + "=" + l[key]
	}
	return pairs
}

// Include reports whether each of wanted is among the labels.
func (l Labels) Include(wanted Labels) bool {
	for key, value := range wanted {
		if l[key] != value {
			return false
		}
	}
	return true
}

// Check returns why the labels cannot be used, or nil.
func (l Labels) Check() error {
	if len(l) > MaxLabels {
		return RefuseField("labels", "there can be up to %s labels", MaxLabels)
	}
	for key, value := range l {
		if !isPlainName(key) || !isPlainName(value) {
			return RefuseField("labels",
				"%q is not a label: write key=value, each with up to %s letters, digits and . _ - : @",
				Clip(key+"="+value, MaxRouterNameChars), MaxRouterNameChars)
		}
	}
	return nil
}

// isPlainName admits host and pod names, and nothing that a URL's path would change.
func isPlainName(text string) bool {
	return text != "" && isWord(text, "._-:@") && utf8.RuneCountInString(text) <= MaxRouterNameChars
}

// RouterIdentity is what a canary chooses routers by.
type RouterIdentity struct {
	Name   string `json:"name"`
	Labels Labels `json:"labels,omitempty"`
	// ReadsSets is set if it follows the feed with feature sets. A report need not say so, because its cursor does.
	ReadsSets bool `json:"reads_sets,omitempty"`
}

// Check returns why a router cannot go by the identity, or nil.
func (id RouterIdentity) Check() error {
	if !isPlainName(id.Name) {
		return RefuseField("name",
			"%q is not a router's name: use up to %s letters, digits and . _ - : @, starting with a letter or digit",
			Clip(id.Name, MaxRouterNameChars), MaxRouterNameChars)
	}
	return id.Labels.Check()
}

// RouterStatus is what the fleet keeps of a router's last report.
type RouterStatus struct {
	RouterIdentity
	// Version is that of the router's own software.
	Version string `json:"version,omitempty"`
	// Cursor names the state that the router serves, if it has one. The fleet does not show it.
	Cursor string `json:"cursor,omitempty"`
	// Refused is set while the router will not apply the newest state that it was sent.
	Refused *RouterRefusal `json:"refused,omitempty"`
	// ClientFiles are the names of those that it has. It is nil if the router does not say.
	ClientFiles []string `json:"client_files,omitzero"`
	// Understands lists those of [Understood] that it acts on.
	Understands []string `json:"understands,omitempty"`
	// ReadsTables is set if it loads the tables with SQL, and the feed only tells it when. It can be in no canary.
	ReadsTables bool `json:"reads_tables,omitempty"`
	// CountsReads is set if its reports hold counts. A report need not say so.
	CountsReads bool `json:"counts_reads,omitempty"`
	// Stopped is set in a router's last report, which takes it out of the fleet.
	Stopped bool `json:"stopped,omitempty"`
}

// RouterRefusal is a state that a router would not apply.
type RouterRefusal struct {
	Cursor string `json:"cursor,omitempty"` // the fleet does not show it
	Reason string `json:"reason"`
}

// RouterReport is what a router sends after it applies or refuses a state, and as a sign of life.
type RouterReport struct {
	RouterStatus
	// Counts is what it has read since its last report. It is nil if the router does not count.
	Counts *ReadCounts `json:"counts,omitempty"`
	// Usage is a longer form of Counts, for features alone. A report has one or the other.
	Usage []FeatureCounts `json:"usage,omitzero"`
	// Sources is the same by data source, with the times, for the monitor.
	Sources []SourceCounts `json:"sources,omitempty"`
}

// RouterState sums up how a router is doing.
type RouterState string

// The states.
const (
	RouterRefused RouterState = "refused"
	RouterBehind  RouterState = "behind"
	RouterSilent  RouterState = "silent"
	RouterCanary  RouterState = "canary" // current, with a canary on top
	RouterCurrent RouterState = "current"
)

// RouterStates lists the states, the most worrying first.
func RouterStates() []RouterState {
	return []RouterState{RouterRefused, RouterBehind, RouterSilent, RouterCanary, RouterCurrent}
}

// Router is a member of the fleet.
type Router struct {
	RouterStatus
	State RouterState `json:"state"`
	// Revision is the one that it serves: 0 if it has none, or one that a restore has undone.
	Revision int64 `json:"revision"`
	// Canary is the change that it serves on top of Revision.
	Canary int64 `json:"canary,omitempty"`
	// UnknownState is set if what it serves is neither a published revision nor a running canary on top of one.
	// It then counts as having no release, and as serving no canary.
	UnknownState bool `json:"unknown_state,omitempty"`
	// RefusedRevision and RefusedCanary name the state that it would not apply.
	RefusedRevision int64 `json:"refused_revision,omitempty"`
	RefusedCanary   int64 `json:"refused_canary,omitempty"`
	// Lag counts the revisions that it lacks. BehindSince is when the first of them was published.
	Lag         int64     `json:"lag"`
	BehindSince time.Time `json:"behind_since,omitzero"`
	LastContact time.Time `json:"last_contact"`
}

// RouterFilter picks routers. Zero fields do not filter.
type RouterFilter struct {
	State RouterState
	// Text is looked for in names, versions and labels.
	Text string
}

// Matches reports whether a router passes the filter.
func (f RouterFilter) Matches(router *Router) bool {
	if f.State != "" && f.State != router.State {
		return false
	}
	if f.Text == "" {
		return true
	}
	wanted := strings.ToLower(f.Text)
	texts := append(router.Labels.Pairs(), router.Name, router.Version)
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
}

// Fleet is a page of routers, the most worrying first.
type Fleet struct {
	Page[Router]
	// Revision is the last that changed a row, which is what a current router serves.
	// One that reads feature sets serves a later one if that changed a set.
	Revision int64 `json:"revision"`
	// Counts are of the whole fleet, whatever the filter.
	Counts map[RouterState]int `json:"counts"`
	// Drifted counts the rows that SQL has made read differently. While there are any, a current router that
	// reads the tables does not serve the same as one that follows the feed.
	Drifted int `json:"drifted"`
}

// Uptake is how far a release has spread.
type Uptake struct {
	Revision int64 `json:"revision"`
	// Total counts the routers that are not silent, and Applied those of them that serve it or a later one.
	Applied int `json:"applied"`
	Total   int `json:"total"`
	// Refused counts those of the others that will not apply it.
	Refused int `json:"refused"`
	// Silent counts the silent routers that did not have it when they last reported.
	Silent int `json:"silent"`
	// Missing are the first of the routers that lack it, the most worrying first.
	Missing []Router `json:"missing"`
	// SQLDueAt is when routers that read the tables will all have reloaded. It is zero if no row changed.
	SQLDueAt time.Time `json:"sql_due_at,omitzero"`
	// SetsOnly is set if it changed feature sets and no row, so only the routers that read sets load it.
	SetsOnly bool `json:"sets_only,omitempty"`
}

// ReachesRouters reports whether the release has anything for a router to load.
func (u Uptake) ReachesRouters() bool { return u.SetsOnly || !u.SQLDueAt.IsZero() }

// Complete reports whether every router that is in contact has the release.
func (u Uptake) Complete() bool { return u.Applied == u.Total }

// Settled reports whether each router that is in contact has applied or refused the release.
func (u Uptake) Settled() bool { return u.Applied+u.Refused == u.Total }
