package files_test

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/models"
)

var formats = []models.Format{models.YAML, models.JSONFile, models.CSV, models.XLSX}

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
	made := models.ItemOf(kind, object.Object())
	if made.Meta.Team == "" {
		made.Meta.Team = "ads"
	}
	made.Revision = max(made.Revision, 1)
	return made
}

// catalogOf holds some items at revision 5 of the registry "here".
func catalogOf(items ...*models.Item) files.Catalog {
	byRef := map[models.Ref]*models.Item{}
	for _, it := range items {
		byRef[it.Ref()] = it
	}
	refs := slices.SortedFunc(maps.Keys(byRef), models.Ref.Compare)
	return files.Catalog{
		Registry: "here", Revision: 5, Schema: schema(), Site: models.DefaultAssumptions(),
		Get: func(ref models.Ref) *models.Item { return byRef[ref] },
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

func sampleItems() []*models.Item {
	return []*models.Item{
		item(models.Datasource, `{"source_id":12,"source_type":3,"source_config":{"clientId":"user-profile","password":"example-only"}}`),
		item(models.Feature, `{"feature_id":7,"source_id":12,"feature_config":{"field":"clk7","ttl":60},"id":1,"remark":null,"expires":null,"name":"clicks","tags":["hot"]}`),
		item(models.Registration, `{"register_id":9,"feature_id":7,"register_type":0,"key_type":1,"key_prefix":"u_","key_suffix":"_v2","map_func":"double","register_config":null,"scene":"feed"}`),
	}
}

func sample(more ...*models.Item) files.Catalog { return catalogOf(append(sampleItems(), more...)...) }

// anyMemory puts no limit on what an import may take.
const anyMemory = math.MaxInt64

func file(name, text string) models.File { return models.File{Name: name, Data: []byte(text)} }

func write(t testing.TB, catalog files.Catalog, options models.ExportOptions) models.File {
	t.Helper()
	var out bytes.Buffer
	name, err := files.Write(&out, catalog, options)
	if err != nil {
		t.Fatal(err)
	}
	return models.File{Name: name, Data: out.Bytes()}
}

func read(t testing.TB, catalog files.Catalog, options models.ImportOptions, inputs ...models.File) *files.Import {
	t.Helper()
	imported, err := files.Read(inputs, catalog, options, anyMemory)
	if err != nil {
		t.Fatal(err)
	}
	return imported
}

func findings(imported *files.Import) string {
	var lines []string
	for _, finding := range imported.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s", finding.Severity, finding.Sentence()))
	}
	return strings.Join(lines, "\n")
}

// effect describes, one line an item, what an import's ops change in a catalog.
func effect(catalog files.Catalog, imported *files.Import) string {
	if imported.Failed() {
		return findings(imported)
	}
	var lines []string
	for _, op := range imported.Ops {
		id, hasID := op.ID.Int()
		table, current := catalog.Schema.Table(op.Kind), catalog.Get(models.Ref{Kind: op.Kind, ID: id})
		switch {
		case op.Action == models.Delete:
			lines = append(lines, fmt.Sprintf("delete %s %d", op.Kind, id))
		case !hasID || current == nil:
			value := slices.SortedFunc(slices.Values(op.Value), func(a, b models.Member) int { return strings.Compare(a.Key, b.Key) })
			lines = append(lines, fmt.Sprintf("add %s %s %s", op.Kind, op.ID.Text(), models.Object(value).JSON()))
		default:
			after, problems := table.Patch(current, current, op.Value)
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

func expectEffect(t *testing.T, catalog files.Catalog, options models.ImportOptions, input models.File, want ...string) {
	t.Helper()
	if got := effect(catalog, read(t, catalog, options, input)); got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

// edited replaces text that must be in a file.
func edited(t *testing.T, original models.File, old, replacement string) models.File {
	t.Helper()
	if !strings.Contains(string(original.Data), old) {
		t.Fatalf("no %q in\n%s", old, original.Data)
	}
	return file(original.Name, strings.Replace(string(original.Data), old, replacement, 1))
}
