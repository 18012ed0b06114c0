package faults_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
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
	if value == none {
		delete(m, ref)
		return
	}
	m[ref] = value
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
		cells[spec.ParentColumn] = r.parent
		cells["register_type"] = 0
		cells["key_type"] = 1
		cells["key_prefix"] = r.text
		cells["key_suffix"] = ""
		cells["map_func"] = "double"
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
	names := []string{spec.Key}
	values := []any{ref.ID}
	for column, cell := range r.cells(ref.Kind) {
		names = append(names, column)
		values = append(values, cell)
	}
	columns := strings.Join(names, ", ")
	placeholders := "?" + strings.Repeat(", ?", len(values)-1)
	db.Exec(t, "REPLACE INTO "+spec.Table+" ("+columns+") VALUES ("+placeholders+")", values...)
}

func itemOf(it *models.Item) item {
	if it == nil {
		return item{}
	}
	stored := row{parent: it.Int(it.Kind.Spec().ParentColumn), text: it.Config().Get(textKey(it.Kind)).Text()}
	return item{row: stored, name: it.Meta.Name}
}

// tables reads the three tables in one statement, and so at one moment, without featreg.
func (r *rig) tables() rows {
	r.t.Helper()
	var selects []string
	for _, kind := range models.Kinds() {
		spec := kind.Spec()
		parent := "0"
		if spec.Parent != "" {
			parent = spec.ParentColumn
		}
		query := fmt.Sprintf("SELECT '%s', %s, %s, %s FROM %s", string(kind), spec.Key, parent, spec.Config, spec.Table)
		selects = append(selects, query)
	}
	result := assert.Must(r.witness.DB.SQL.QueryContext(r.t.Context(), strings.Join(selects, " UNION ALL ")))(r.t)
	defer result.Close()
	found := rows{}
	for result.Next() {
		var ref models.Ref
		var parent int64
		var config string
		assert.NoError(r.t, result.Scan(&ref.Kind, &ref.ID, &parent, &config))
		found[ref] = row{parent: parent, text: models.JSON(config).Object().Get(textKey(ref.Kind)).Text()}
	}
	assert.NoError(r.t, result.Err())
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
	assert.NoError(r.t, r.witness.Sync(r.t.Context()))
	catalog := assert.Must(r.witness.Catalog(r.t.Context(), r.witness.Viewer, state.Latest))(r.t)
	served, witnessed := items{}, items{}
	for _, kind := range models.Kinds() {
		listed := r.owner.Items(r.t.Context(), client.ItemQuery{Kind: kind})
		for _, it := range assert.Must(client.Collect(listed))(r.t) {
			served[it.Ref()] = itemOf(it)
		}
		for entry := range catalog.All(kind) {
			witnessed[entry.Item.Ref()] = itemOf(entry.Item)
		}
	}
	assert.NoError(r.t, differ("the catalog", served, want))
	assert.NoError(r.t, differ("the other replica's catalog", witnessed, want))
}

// historyLeadsTo replays every release, each of which must start from what the ones before it left.
func (r *rig) historyLeadsTo(want items, releases int) {
	r.t.Helper()
	replayed := items{}
	for revision := int64(1); revision <= int64(releases); revision++ {
		for _, edit := range assert.Must(client.Collect(r.owner.ReleaseEdits(r.t.Context(), revision)))(r.t) {
			if before := itemOf(edit.Before); before != replayed[edit.Ref()] {
				r.t.Fatalf("release %d finds %v as %v, but it was %v",
					revision, edit.Ref(), before, replayed[edit.Ref()])
			}
			set(replayed, edit.Ref(), itemOf(edit.After))
		}
	}
	assert.NoError(r.t, differ("history", replayed, want))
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
