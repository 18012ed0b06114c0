package files_test

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// The options of an import that most tests use.
var (
	plain   = models.ImportOptions{}
	pruning = models.ImportOptions{Prune: true}
)

// schema has the routers' columns, and a few of a site's own.
func schema() *models.Schema {
	var s models.Schema
	for i, kind := range models.Kinds() {
		s[i].Kind = kind
		for _, name := range kind.Spec().Columns {
			column := models.Column{Name: name, Type: models.ColumnText, Nullable: true}
			if slices.Contains(kind.Spec().Integers, name) {
				column.Type = models.ColumnInteger
			}
			s[i].Columns = append(s[i].Columns, column)
		}
	}
	s[1].Columns = append(s[1].Columns,
		models.Column{Name: "id", Type: models.ColumnInteger, Upkeep: models.Always},
		models.Column{Name: "remark", Type: models.ColumnText, Nullable: true},
		models.Column{Name: "expires", Type: models.ColumnDate, Nullable: true})
	s[2].Columns = append(s[2].Columns, models.Column{Name: "scene", Type: models.ColumnText, HasDefault: true})
	return &s
}

func item(kind models.Kind, fields string) *models.Item {
	object, err := models.ParseJSON(fields)
	if err != nil {
		panic(err)
	}
	made := models.ItemOf(kind, object.Compact().Object())
	if made.Meta.Team == "" {
		made.Meta.Team = "ads"
	}
	made.Revision = max(made.Revision, 1)
	return made
}

// catalogOf holds some items at revision 5 of the registry "here".
func catalogOf(items ...*models.Item) files.Published {
	byRef := map[models.Ref]*models.Item{}
	for _, it := range items {
		byRef[it.Ref()] = it
	}
	refs := slices.SortedFunc(maps.Keys(byRef), models.Ref.Compare)
	return files.Published{
		Registry: "here",
		Revision: 5,
		StampAt:  func(int64) (string, error) { return "", nil },
		PastIDs:  func(models.Kind, models.IDRange) ([]int64, error) { return nil, nil },
		Names:    lazyNames(sync.OnceValue(func() *catalog.Catalog { return indexed(items) })),
		Schema:   schema(),
		Site:     models.DefaultAssumptions(),
		Get:      func(ref models.Ref) *models.Item { return byRef[ref] },
		All: func(kind models.Kind) iter.Seq[*models.Item] {
			return func(yield func(*models.Item) bool) {
				for _, ref := range refs {
					if ref.Kind == kind && !yield(byRef[ref]) {
						return
					}
				}
			}
		},
	}
}

func indexed(items []*models.Item) *catalog.Catalog {
	edits := make([]models.Edit, len(items))
	for i, it := range items {
		edits[i] = models.EditOf(nil, it)
	}
	return catalog.Empty(models.DefaultAssumptions()).Apply(1, edits)
}

// lazyNames builds a real catalog only for the tests that look up a name.
type lazyNames func() *catalog.Catalog

func (l lazyNames) Named(kind models.Kind, name string) iter.Seq[int64] { return l().Named(kind, name) }
func (l lazyNames) Called(kind models.Kind, name string) []int64        { return l().Called(kind, name) }

func sampleItems() []*models.Item {
	return []*models.Item{
		item(models.Datasource, `{"source_id":12,"source_type":3,
			"source_config":{"clientId":"user-profile","password":"example-only"}}`),
		item(models.Feature, `{"feature_id":7,"source_id":12,"feature_config":{"field":"clk7","ttl":60},
			"id":1,"remark":null,"expires":null,"name":"clicks","tags":["hot"]}`),
		item(models.Registration, `{"register_id":9,"feature_id":7,"register_type":0,"key_type":1,
			"key_prefix":"u_","key_suffix":"_v2","map_func":"double","register_config":null,"scene":"feed"}`),
	}
}

func sample(more ...*models.Item) files.Published {
	return catalogOf(append(sampleItems(), more...)...)
}

// anyMemory puts no limit on what an import may take.
const anyMemory = math.MaxInt64

func file(name, text string) models.File { return models.File{Name: name, Data: []byte(text)} }

func write(t testing.TB, catalog files.Published, options models.ExportOptions) models.File {
	t.Helper()
	var out bytes.Buffer
	name := assert.Must(files.Write(&out, catalog, options))(t)
	return models.File{Name: name, Data: out.Bytes()}
}

func read(t testing.TB, catalog files.Published, options models.ImportOptions, inputs ...models.File) *files.Import {
	t.Helper()
	return assert.Must(files.Read(inputs, catalog, options, anyMemory))(t)
}

func findings(imported *files.Import) string {
	var lines []string
	for _, finding := range imported.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s", finding.Severity, finding.Sentence()))
	}
	return strings.Join(lines, "\n")
}

// effect describes, one line an item, what an import's ops change in a catalog.
func effect(catalog files.Published, imported *files.Import) string {
	if imported.Failed() {
		return findings(imported)
	}
	var lines []string
	for _, op := range imported.Ops {
		id, hasID := op.ID.Int()
		current := catalog.Get(models.Ref{Kind: op.Kind, ID: id})
		switch {
		case op.Action == models.Delete:
			lines = append(lines, fmt.Sprintf("delete %s %d", op.Kind, id))
		case !hasID || current == nil:
			value := slices.Clone(op.Value)
			slices.SortFunc(value, func(a, b models.Member) int { return strings.Compare(a.Key, b.Key) })
			lines = append(lines, fmt.Sprintf("add %s %s %s", op.Kind, op.ID.Text(), value.JSON()))
		default:
			after, problems := catalog.Schema.Table(op.Kind).Patch(current, current, op.Value)
			for _, problem := range problems {
				lines = append(lines, problem.Sentence().String())
			}
			for _, diff := range models.EditOf(current, after).Diff() {
				lines = append(lines, fmt.Sprintf("set %s %d %s=%s", op.Kind, id, diff.Field, diff.After))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// assertEffect imports a file, and compares its [effect] with the wanted lines.
func assertEffect(t *testing.T, catalog files.Published, options models.ImportOptions, in models.File, want ...string) {
	t.Helper()
	assert.Equal(t, effect(catalog, read(t, catalog, options, in)), strings.Join(want, "\n"))
}

// edited replaces text that must be in a file.
func edited(t *testing.T, original models.File, old, replacement string) models.File {
	t.Helper()
	assert.Contains(t, string(original.Data), old)
	return file(original.Name, strings.Replace(string(original.Data), old, replacement, 1))
}
