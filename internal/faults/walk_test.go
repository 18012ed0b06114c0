package faults_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/models"
)

func TestRandomWorkAgreesWithTheModel(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *testkit.Database) {
		w := &walk{
			rig:   newRig(t, db, db.URL),
			dice:  dice(t),
			model: model{published: items{}, tables: rows{}},
			seen:  map[string]int{},
		}
		w.followers = []*fleet.Follower{w.follow("stream", false), w.follow("poll", true)}
		defer func() { t.Log(w.seen) }()

		// The more often a step is in the list, the likelier it is to be taken.
		steps := slices.Concat(
			times(10, w.proposeSome),
			times(22, w.moveOne),
			times(3, w.revertOne),
			times(2, w.editByHand),
			times(2, w.settleSome),
		)
		for i := range scaled(200, 3000) {
			step := steps[w.dice.IntN(len(steps))]
			if len(w.open) > maxOpen {
				step = w.moveOne
			}
			step()
			if i%40 == 20 {
				w.restart()
			}
			assert.NoError(t, differ(fmt.Sprint("the tables after step ", i), w.rig.tables(), w.model.tables))
			w.catalogsHold(w.published)
			if i%100 == 99 {
				w.othersAgree()
			}
		}
		if drift := w.settle(true); len(drift) > 0 {
			assert.NoError(t, w.rig.publish(w.approved(w.owner.AdoptDrift(t.Context(), nil))))
			w.model.publish(drift)
		}
		w.othersAgree()
		w.verify(len(w.releases))
		if len(w.releases) == 0 {
			t.Error("nothing was published")
		}
	})
}

// maxOpen keeps changes from piling up until nearly all are stale.
const maxOpen = 4

// walk takes each step in featreg and in the model.
type walk struct {
	*rig
	model
	dice      *rand.Rand
	open      []*change
	followers []*fleet.Follower
	texts     int
	// seen counts what has happened, for the log.
	seen map[string]int
}

// othersAgree checks history, the followers and the report of drift against the model.
func (w *walk) othersAgree() {
	w.historyLeadsTo(w.published, len(w.releases))
	for _, follower := range w.followers {
		awaitRows(w.t, follower, w.published.rows())
	}
	var drifted []models.Ref
	for _, drift := range assert.Must(w.owner.Drift(w.t.Context()))(w.t) {
		drifted = append(drifted, drift.Ref())
	}
	if want := slices.SortedFunc(maps.Keys(w.settle(true)), models.Ref.Compare); !slices.Equal(drifted, want) {
		w.t.Fatalf("%v have drifted, want %v", drifted, want)
	}
}

// idsOfEachKind is small, so that changes collide.
const idsOfEachKind = 4

func (w *walk) anyID() int64 { return 1 + w.dice.Int64N(idsOfEachKind) }

func (w *walk) anyRef() models.Ref {
	return models.Ref{Kind: models.Kinds()[w.dice.IntN(3)], ID: w.anyID()}
}

func (w *walk) newText() string {
	w.texts++
	return fmt.Sprint("t", w.texts, "_")
}

// vary returns an item with something changed, or none in its place.
func (w *walk) vary(ref models.Ref, it item) item {
	switch roll := w.dice.IntN(6); {
	case it == item{}, roll == 0:
		it.text = w.newText()
		if ref.Kind != models.Datasource {
			it.parent = w.anyID()
		}
	case roll == 1:
		it = item{}
	case roll == 2:
		it.name = w.newText()
	default:
		it.text = w.newText()
	}
	return it
}

func (w *walk) proposeSome() {
	all := edits{}
	for range 1 + w.dice.IntN(3) {
		ref := w.anyRef()
		all[ref] = edit{before: w.published[ref], after: w.vary(ref, w.published[ref])}
	}
	var ops []models.Op
	for ref, e := range all {
		ops = append(ops, e.after.op(ref))
	}
	opened, err := w.propose(ops...)
	w.track("proposal", &change{edits: all, byAuthor: true}, opened, err)
}

func (w *walk) revertOne() {
	if len(w.releases) == 0 {
		return
	}
	revision := len(w.releases) - w.dice.IntN(min(5, len(w.releases)))
	opened, err := w.owner.Revert(w.t.Context(), int64(revision))
	if undo := w.revert(revision); len(undo) == 0 {
		assert.Refused(w.t, err, models.Invalid, "would change nothing")
	} else {
		w.track("revert", &change{edits: undo}, opened, err)
	}
}

func (w *walk) editByHand() {
	ref := w.anyRef()
	edited := w.vary(ref, item{row: w.model.tables[ref]}).row
	edited.writeByHand(w.t, w.witness.DB, ref)
	set(w.model.tables, ref, edited)
	w.seen["hand edit"]++
}

func (w *walk) settleSome() {
	adopt := w.dice.IntN(2) != 0
	what := "adoption"
	open := w.owner.AdoptDrift
	if !adopt {
		what = "putting back"
		open = w.owner.PutBackDrift
	}
	opened, err := open(w.t.Context(), nil)
	if drift := w.settle(adopt); len(drift) == 0 {
		assert.Refused(w.t, err, models.Conflicting, "nothing has drifted")
	} else {
		w.track(what, &change{edits: drift}, opened, err)
	}
}

func (w *walk) restart() {
	w.kill()
	w.start()
	w.seen["restart"]++
}

// track holds a change that featreg has opened, or refused to, against the model's.
func (w *walk) track(what string, c *change, opened *models.ChangeDetail, err error) {
	w.t.Helper()
	if !w.passesChecks(c, err) {
		return
	}
	got, want := items{}, items{}
	for e, err := range w.owner.Edits(w.t.Context(), opened.ID) {
		assert.NoError(w.t, err)
		got[e.Ref()] = itemOf(e.After)
	}
	for ref, e := range c.edits {
		want[ref] = e.after
	}
	assert.NoError(w.t, differ("the edits of the "+what, got, want))
	if !slices.ContainsFunc(w.open, func(other *change) bool { return other.id == opened.ID }) {
		c.id = opened.ID
		c.version = opened.Version
		c.status = models.InReview
		w.open = append(w.open, c)
		w.seen[what]++
	}
}

// passesChecks demands a refusal if an author makes an orphan, or if anyone would leave one in the tables
// because of a hand edit. Otherwise it allows one only if there would be an orphan.
func (w *walk) passesChecks(c *change, err error) bool {
	w.t.Helper()
	if w.breaksTables(c.edits) {
		assert.Refused(w.t, err, models.Invalid, "fails its checks")
		w.seen["refused by the tables' references"]++
		return false
	}
	if some, fresh := w.orphans(c.edits); fresh && c.byAuthor || some && models.CodeOf(err) == models.Invalid {
		assert.Refused(w.t, err, models.Invalid, "fails its checks")
		w.seen["refused by checks"]++
		return false
	}
	assert.NoError(w.t, err)
	return true
}

// moveOne takes an open change a step on, which may be one that it is not ready for.
func (w *walk) moveOne() {
	if len(w.open) == 0 {
		return
	}
	ctx := w.t.Context()
	at := w.dice.IntN(len(w.open))
	c := w.open[at]
	roll := w.dice.IntN(10)
	review := models.Review{Version: c.version, Comment: "Seen"}
	switch {
	case c.status == models.Approved:
		if !w.publishApproved(c) {
			assert.Must(w.owner.Withdraw(ctx, c.id, ""))(w.t)
			assert.Refused(w.t, w.rig.publish(c.id), models.Conflicting, "withdrawn")
		}
		w.open = slices.Delete(w.open, at, at+1)
	case roll == 0:
		assert.Refused(w.t, w.rig.publish(c.id), models.Conflicting, "")
		w.seen["refused without approval"]++
	case roll == 1:
		assert.Must(w.reviewer.Reject(ctx, c.id, review))(w.t)
		assert.Refused(w.t, w.rig.publish(c.id), models.Conflicting, "rejected")
		w.open = slices.Delete(w.open, at, at+1)
		w.seen["rejection"]++
	default:
		assert.Must(w.reviewer.Approve(ctx, c.id, review))(w.t)
		c.status = models.Approved
	}
}

func (w *walk) publishApproved(c *change) (published bool) {
	err := w.rig.publish(c.id)
	switch {
	case w.stale(c.edits):
		assert.Refused(w.t, err, models.Conflicting, "has changed since")
		w.seen["refused as stale"]++
	case w.overwrites(c.edits) && models.CodeOf(err) != models.Invalid:
		assert.Refused(w.t, err, models.Conflicting, "edited with SQL")
		w.seen["refused over a hand edit"]++
	case w.passesChecks(c, err):
		w.model.publish(c.edits)
		assert.Refused(w.t, w.rig.publish(c.id), models.Conflicting, "published")
		w.seen["release"]++
		return true
	}
	return false
}
