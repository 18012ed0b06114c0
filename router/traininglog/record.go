package traininglog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
)

// record is a copy of one answer, laid out as rows.
type record struct {
	set    *router.FeatureSet
	time   time.Time
	rows   int
	fields []field
	// bytes is about what it takes in memory, with a value that stands on every row counted for each.
	bytes int64
}

// field is a record's part of one column of a file.
type field struct {
	name  string
	cells cells
	place
	// label is what people call a member's column.
	label string
}

// place says on which rows a field's cells stand. On the others it is null.
type place struct {
	firstRow int
	// everyRow repeats the field's one cell.
	everyRow bool
}

// fileKey is equal for the records that can share a file.
type fileKey struct{ set, day, columns string }

func (r *record) fileKey() fileKey {
	var columns strings.Builder
	for _, f := range r.fields {
		columns.WriteString(f.name)
		columns.WriteByte(',')
	}
	return fileKey{set: r.set.Name, day: r.time.Format(time.DateOnly), columns: columns.String()}
}

// keyColumns names the column for each sort of key, in the order of their rows.
var keyColumns = [...]struct{ key, column string }{
	{key: models.VarNID, column: "nid"},
	{key: models.VarBucket, column: "bucket"},
	{key: models.VarUID, column: "uid"},
	{key: models.VarDID, column: "did"},
	{key: models.VarUniqueID, column: "unique_id"},
}

// fieldBytes is what a field takes besides its cells.
const fieldBytes = 256

// leastBytes is never more than the size of the answer's record.
func leastBytes(answer *caller.SetAnswer) (bytes int64) {
	for _, column := range answer.Columns {
		if column.Values() != nil {
			bytes += int64(len(column.Keys) * cellBytes)
		}
	}
	return bytes
}

// newRecord copies all that it keeps, since the app may go on to modify its request and its answer.
// Readers refuse a file with text that is not UTF-8, so such a value is null and named in the errors, as over HTTP.
func newRecord(served *caller.SetAnswer, now time.Time) (*record, error) {
	if !isText(&served.Request) {
		return nil, errors.New("the request is not UTF-8 text")
	}
	answer := new(*served)
	answer.Table = *served.AsText()
	r := &record{set: answer.Set, time: now.UTC()}
	places := r.layOut(answer)
	r.addRequest(answer)
	r.addKeys(&answer.Request.Request, places)
	for _, column := range answer.Columns {
		if column.Values() == nil { // nothing can be served for it, and it has no type
			continue
		}
		copied, err := cellsOf(column)
		if err != nil {
			return nil, fmt.Errorf("registration %d: %w", column.RegisterID, err)
		}
		// The type is in the name, so that files from before and after a change of map_func can be read together.
		name := "r" + strconv.FormatInt(column.RegisterID, 10) + "_" + copied.typeName()
		r.add(field{name: name, cells: copied, place: places[column.Recipe.Rule.KeyName()], label: column.Name})
	}
	return r, nil
}

// isText is always true for a request that came over HTTP.
func isText(request *caller.SetRequest) bool {
	lists := [][]string{{request.RequestID}, request.Values(models.VarEntityType)}
	lists = append(lists, slices.Collect(maps.Values(request.Context)))
	for _, sort := range keyColumns {
		lists = append(lists, request.Values(sort.key))
	}
	isNotText := func(text string) bool { return !utf8.ValidString(text) }
	return !slices.ContainsFunc(lists, func(list []string) bool { return slices.ContainsFunc(list, isNotText) })
}

// layOut gives rows of their own to each list of keys that a member reads, so that a row never pairs keys
// that the request did not pair. A key that is alone stands on every row.
func (r *record) layOut(answer *caller.SetAnswer) map[string]place {
	places := map[string]place{}
	var positions []int64
	for _, sort := range keyColumns {
		keys := answer.Request.Values(sort.key)
		readsThem := func(c *caller.Column) bool { return c.Recipe != nil && c.Recipe.Rule.KeyName() == sort.key }
		if len(keys) <= 1 {
			places[sort.key] = place{everyRow: true}
		} else if slices.ContainsFunc(answer.Columns, readsThem) {
			places[sort.key] = place{firstRow: len(positions)}
			for position := range keys {
				positions = append(positions, int64(position))
			}
		}
	}
	if len(positions) == 0 {
		positions = []int64{0}
	}
	r.rows = len(positions)
	r.add(field{name: "position", cells: scalarsOf(longs, positions, nil)})
	return places
}

func (r *record) addRequest(answer *caller.SetAnswer) {
	failed := make([]int64, len(answer.Errors))
	for i, failure := range answer.Errors {
		failed[i] = failure.RegisterID
	}
	everyRow := place{everyRow: true}
	r.add(field{name: "served_at", cells: scalarsOf(times, []int64{r.time.UnixMicro()}, nil), place: everyRow})
	r.add(field{name: "request_id", cells: textUnlessEmpty(texts, answer.Request.RequestID), place: everyRow})
	r.add(field{name: "revision", cells: scalarsOf(longs, []int64{answer.Revision}, nil), place: everyRow})
	r.add(field{name: "canary", cells: scalarsOf(longs, []int64{answer.Canary}, nil), place: everyRow})
	r.add(field{name: "errors", cells: listsOf(longs, [][]int64{failed}, nil), place: everyRow})
	r.add(field{name: "context", cells: textUnlessEmpty(documents, usedContext(answer)), place: everyRow})
}

func (r *record) addKeys(request *caller.Request, places map[string]place) {
	for _, sort := range keyColumns {
		var keys []string
		at, logged := places[sort.key]
		if logged {
			keys = request.Values(sort.key)
		}
		r.add(field{name: sort.column, cells: scalarsOf(texts, keys, nil), place: at})
	}
	types := request.Values(models.VarEntityType)
	at := place{everyRow: true}
	if len(types) > 1 {
		var nidsLogged bool
		at, nidsLogged = places[models.VarNID]
		if !nidsLogged {
			types = nil
		}
	}
	r.add(field{name: "entity_type", cells: scalarsOf(texts, types, nil), place: at})
}

func (r *record) add(f field) {
	bytes := f.cells.bytes()
	if f.everyRow {
		bytes *= int64(r.rows)
	}
	r.bytes += fieldBytes + bytes + int64(r.rows) // a null takes a byte while it is encoded
	r.fields = append(r.fields, f)
}

// usedContext returns, as JSON, the context values that went into an id, an operator or a parameter, or "".
func usedContext(answer *caller.SetAnswer) string {
	used := map[string]string{}
	for _, column := range answer.Columns {
		for _, name := range column.Inputs() {
			if value, given := answer.Request.Context[name]; given {
				used[name] = value
			}
		}
	}
	if len(used) == 0 {
		return ""
	}
	text, _ := json.Marshal(used) // text always encodes
	return string(text)
}
