package faults_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// row is the two things that these tests vary in a table's row. The zero row is none.
type row struct {
	parent int64
	text   string
}

// item is a row with its metadata. The zero item is none.
type item struct {
	row
	name string
}

type (
	rows  map[models.Ref]row
	items map[models.Ref]item
)

// set stores a value, or removes the entry if that is zero.
func set[V comparable](m map[models.Ref]V, ref models.Ref, value V) {
	var none V
	if m[ref] = value; value == none {
		delete(m, ref)
	}
}

func (all items) rows() rows {
	found := rows{}
	for ref, it := range all {
		found[ref] = it.row
	}
	return found
}

// textKey is the key of the JSON column that holds a row's text.
func textKey(kind models.Kind) string {
	return [...]string{models.KeyClientID, models.KeyField, "note"}[kind.Index()]
}

// cells returns the value of each column but the id.
func (r row) cells(kind models.Kind) map[string]any {
	spec := kind.Spec()
	cells := map[string]any{spec.Config: fmt.Sprintf(`{%q:%q}`, textKey(kind), r.text)}
	switch kind {
	case models.Datasource:
		cells["source_type"] = 3
	case models.Registration:
		maps.Copy(cells, map[string]any{"register_type": 0, "key_type": 1, "key_prefix": r.text, "key_suffix": "", "map_func": "double"})
		fallthrough
	case models.Feature:
		cells[spec.ParentColumn] = r.parent
	}
	return cells
}

func (it item) op(ref models.Ref) models.Op {
	if it == (item{}) {
		return models.DeleteOp(ref)
	}
	value := models.Object{{Key: "name", Value: models.Quote(it.name)}}
	for column, cell := range it.cells(ref.Kind) {
		given := models.JSON(fmt.Sprint(cell))
		if text, isText := cell.(string); isText {
			given = models.Quote(text)
		}
		value = append(value, models.Member{Key: column, Value: given})
	}
	return models.PutOp(ref, value)
}

// writeByHand makes the table hold the row, as a person with a SQL client would.
func (r row) writeByHand(t *testing.T, db *testkit.Database, ref models.Ref) {
	spec := ref.Kind.Spec()
	if r == (row{}) {
		db.Exec(t, "DELETE FROM "+spec.Table+" WHERE "+spec.Key+" = ?", ref.ID)
		return
	}
	columns, values := spec.Key, []any{ref.ID}
	for column, cell := range r.cells(ref.Kind) {
		columns, values = columns+", "+column, append(values, cell)
	}
	db.Exec(t, "REPLACE INTO "+spec.Table+" ("+columns+") VALUES (?"+strings.Repeat(", ?", len(values)-1)+")", values...)
}

func itemOf(it *models.Item) item {
	if it == nil {
		return item{}
	}
	return item{row{it.Int(it.Kind.Spec().ParentColumn), it.Config().Get(textKey(it.Kind)).Text()}, it.Meta.Name}
}

// tables reads the three tables in one statement, and so at one moment, without featreg.
func (r *rig) tables() rows {
	r.t.Helper()
	var selects []string
	for _, kind := range models.Kinds() {
		spec, parent := kind.Spec(), "0"
		if spec.Parent != "" {
			parent = spec.ParentColumn
		}
		selects = append(selects, fmt.Sprintf("SELECT '%s', %s, %s, %s FROM %s", string(kind), spec.Key, parent, spec.Config, spec.Table))
	}
	result := must(r.witness.DB.SQL.QueryContext(r.t.Context(), strings.Join(selects, " UNION ALL ")))(r.t)
	defer result.Close()
	found := rows{}
	for result.Next() {
		var ref models.Ref
		var parent int64
		var config string
		site.Check(r.t, result.Scan(&ref.Kind, &ref.ID, &parent, &config))
		found[ref] = row{parent, models.JSON(config).Object().Get(textKey(ref.Kind)).Text()}
	}
	site.Check(r.t, result.Err())
	return found
}

func differ[M ~map[models.Ref]V, V comparable](what string, got, want M) error {
	if maps.Equal(got, want) {
		return nil
	}
	return fmt.Errorf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprint(got), fmt.Sprint(want))
}

// catalogsHold checks both replicas. Neither gets time to catch up: a read is never stale.
func (r *rig) catalogsHold(want items) {
	r.t.Helper()
	site.Check(r.t, r.witness.Sync(r.t.Context()))
	catalog := must(r.witness.Catalog(r.t.Context(), r.witness.Viewer, state.Latest))(r.t)
	served, witnessed := items{}, items{}
	for _, kind := range models.Kinds() {
		for _, it := range must(client.Collect(r.owner.Items(r.t.Context(), client.ItemQuery{Kind: kind})))(r.t) {
			served[it.Ref()] = itemOf(it)
		}
		for entry := range catalog.All(kind) {
			witnessed[entry.Item.Ref()] = itemOf(entry.Item)
		}
	}
	site.Check(r.t, differ("the catalog", served, want))
	site.Check(r.t, differ("the other replica's catalog", witnessed, want))
}

// historyLeadsTo replays every release, each of which must start from what the ones before it left.
func (r *rig) historyLeadsTo(want items, releases int) {
	r.t.Helper()
	replayed := items{}
	for revision := int64(1); revision <= int64(releases); revision++ {
		for _, edit := range must(client.Collect(r.owner.ReleaseEdits(r.t.Context(), revision)))(r.t) {
			if before := itemOf(edit.Before); before != replayed[edit.Ref()] {
				r.t.Fatalf("release %d finds %v as %v, but it was %v", revision, edit.Ref(), before, replayed[edit.Ref()])
			}
			set(replayed, edit.Ref(), itemOf(edit.After))
		}
	}
	site.Check(r.t, differ("history", replayed, want))
}

func rowsOf(catalog *client.Catalog) rows {
	found := rows{}
	for _, kind := range models.Kinds() {
		for it := range catalog.All(kind) {
			found[it.Ref()] = itemOf(it).row
		}
	}
	return found
}

func awaitRows(t *testing.T, follower *fleet.Follower, want rows) {
	t.Helper()
	testkit.Eventually(t, func() error { return differ("a follower", rowsOf(follower.Current()), want) })
}
