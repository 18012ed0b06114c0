package models

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// Seen is a short code for a state that someone looked at, such as a team's settings or a plan. A write that
// carries one is refused if that state has moved since.
type Seen string

// SeenNothing is the code of something that does not exist yet, so that adding it cannot replace it.
const SeenNothing Seen = "none"

// CodeMoved is the problem of a write that was refused for its [Seen].
const CodeMoved ProblemCode = "moved"

// SeenOf returns the code of anything that can be written as JSON. Give it no secrets: anyone who has the code
// could test guesses against it.
func SeenOf[State any](state State) Seen {
	encoded, _ := json.Marshal(state) // states are plain data
	return Seen(fmt.Sprintf("%.8x", sha256.Sum256(encoded)))
}

// RefuseMoved refuses a write because its subject is no longer as the caller saw it.
func RefuseMoved(subject Message) *Error {
	refusal := RefuseField("seen", "%s has changed since you looked, so nothing was done; look at it again", subject)
	refusal.Code = Conflicting
	refusal.Problems[0].Code = CodeMoved
	return refusal
}

// Settings returns the user without what an admin cannot set. Its [Seen] guards an update.
func (u User) Settings() User {
	return User{
		Name:        u.Name,
		Service:     u.Service,
		DisplayName: u.DisplayName,
		Email:       u.Email,
		Disabled:    u.Disabled,
		Roles:       u.Roles,
	}
}

// Settings returns the entry without its count of uses, which moves by itself.
func (f MapFunc) Settings() MapFunc {
	return MapFunc{Name: f.Name, Description: f.Description, Retired: f.Retired}
}

// SeenOfMapFunc is [SeenNothing] for a name that is not listed, since saving that replaces nothing.
func SeenOfMapFunc(f MapFunc) Seen {
	if !f.Listed {
		return SeenNothing
	}
	return SeenOf(f.Settings())
}

// SeenOfTokens names one user's tokens, so that a form which is sent twice makes only one more.
func SeenOfTokens(tokens []Token) Seen {
	ids := make([]int64, len(tokens))
	for i, token := range tokens {
		ids[i] = token.ID
	}
	return SeenOf(ids)
}

// SeenOfDrifts names some drifted rows. For one row, it is that row's own code.
func SeenOfDrifts(drifts []Drift) Seen {
	if len(drifts) == 1 {
		return drifts[0].Seen
	}
	codes := make([]Seen, len(drifts))
	for i, drift := range drifts {
		codes[i] = drift.Seen
	}
	return SeenOf(codes)
}

// SeenOfChange names a version of a change, and what people have decided about its rollout, which may be nil.
// A canary's progress is left out, since that moves by itself.
func SeenOfChange(version int, rollout *Rollout) Seen {
	if rollout == nil {
		return SeenOf(version)
	}
	decided := fmt.Sprintln(
		version, rollout.Kind, rollout.State, rollout.Staged, rollout.Summary(), rollout.PromoteAfterSeconds)
	if rollout.Kind == RolloutSchedule {
		decided += fmt.Sprint(rollout.DueAt.UnixMilli())
	}
	return SeenOf(decided)
}

// SeenOfConflicts names what bringing a change up to date would meet. Drift is left out, since that stays.
func SeenOfConflicts(conflicts []Conflict) Seen {
	var met []string
	for _, conflict := range conflicts {
		if conflict.Drifted {
			continue
		}
		var revision int64
		if conflict.Current != nil {
			revision = conflict.Current.Revision
		}
		met = append(met, fmt.Sprintln(conflict.Kind, conflict.ID, revision))
	}
	return SeenOf(met)
}
