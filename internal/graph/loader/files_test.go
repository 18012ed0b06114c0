package loader_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

func touch(t *testing.T, path string) {
	assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	assert.NoError(t, os.WriteFile(path, nil, 0o666))
}

func dryRun(t *testing.T, actions loader.Actions, paths ...string) (loader.Contents, error) {
	l, err := loader.New(paths, loader.Options{BatchSize: 1, Parallel: 1, Actions: actions})
	if err != nil {
		return loader.Contents{}, err
	}
	return l.DryRun(t.Context())
}

func TestFoldersStandForColumnsAndTheUserSaysWhatActionsMean(t *testing.T) {
	root := t.TempDir()
	row := interactions.Row{User: "a", Target: "x", Count: 2}
	for _, path := range []string{
		"dt=20270103/action=click/part-00000-4f1c.c000.snappy.parquet", // Spark
		"dt=20270104/action=Send%20gift/000000_0",                      // Hive
		"dt=20270104/action=__HIVE_DEFAULT_PARTITION__/data_0.parquet", // DuckDB
		"dt=20270104/action=buy/4f1c-0.parquet",                        // pandas
		"dt=20270104/action=view/data_0.parquet",
		"dt=20270104/action=login/data_0.parquet",
	} {
		interactions.FileAt(t, filepath.Join(root, path), row)
	}
	for _, marker := range []string{"_SUCCESS", "dt=20270103/action=click/.part-00000.crc", "dt=20270103_$folder$"} {
		touch(t, filepath.Join(root, marker))
	}
	alpha := graph.RealOrDouble(t)
	_, err := loadWith(t, alpha, loader.Options{Actions: loader.Actions{Interactions: []string{"click"}}}, root)
	assert.ErrorContains(t, err, `4f1c-0.parquet: row 1: the action "buy" is unknown`, `"send gift"`, "--purchases")
	assert.Len(t, alpha.Facts(), 0)

	actions := loader.Actions{
		Interactions:        []string{"click", " send GIFT"},
		ProductInteractions: []string{"view"},
		Purchases:           []string{"buy"},
		Ignored:             []string{"login"},
	}
	// A file that is named twice counts once.
	loaded, err := loadWith(t, alpha, loader.Options{Actions: actions}, root, filepath.Join(root, "dt=20270103"))
	assert.NoError(t, err)
	assert.Equal(t, loaded.Progress, loader.Progress{Records: 5, Total: 5, Batches: 1})
	assert.Equal(t, alpha.Edges(), []string{
		"User:a interacts_with Product:x 2", "User:a interacts_with User:x 6", "User:a purchased Product:x",
	})
	want := loader.Contents{Users: 2, Products: 1, InteractsWith: 2, Purchased: 1}
	assert.Equal(t, assert.Must(dryRun(t, actions, root))(t), want)

	actions.Purchases = []string{"Click"}
	assert.ErrorContains(t, assert.ErrorOf(dryRun(t, actions, root)), `"click" is given two meanings`)
}

func TestAFolderThatIsNotWholeOrHoldsOldFilesIsRefused(t *testing.T) {
	for marker, want := range map[string]string{
		"_temporary/0/part-1": "still writing", "_publishing/date=2027-01-04": "run it again",
		"_delta_log/0.json": "plain Parquet", "part-1.parquet": "part-1.parquet: not a Parquet file",
	} {
		root := filepath.Dir(interactions.File(t, interactions.Many(1, 1, 1)...))
		touch(t, filepath.Join(root, marker))
		assert.ErrorContains(t, assert.ErrorOf(dryRun(t, loader.Actions{}, root)), want)

		touch(t, filepath.Join(root, "_SUCCESS"))
		everything := assert.Must(filepath.Glob(filepath.Join(root, "*")))(t)
		assert.ErrorContains(t, assert.ErrorOf(dryRun(t, loader.Actions{}, everything...)), want)
	}
}

// typedFile writes one row, with columns of any name and type.
func typedFile(t *testing.T, columns map[string]typed) string {
	group := parquet.Group{}
	for name, column := range columns {
		group[name] = parquet.Optional(column.node)
	}
	schema := parquet.NewSchema("row", group)
	var row parquet.Row
	for i, field := range schema.Fields() {
		value := parquet.ValueOf(columns[field.Name()].value).Level(0, 1, i)
		if value.IsNull() {
			value = value.Level(0, 0, i)
		}
		row = append(row, value)
	}
	path := filepath.Join(t.TempDir(), "typed.parquet")
	file := assert.Must(os.Create(path))(t)
	writer := parquet.NewWriter(file, schema)
	assert.Must(writer.WriteRows([]parquet.Row{row}))(t)
	assert.NoError(t, writer.Close())
	assert.NoError(t, file.Close())
	return path
}

type typed struct {
	node  parquet.Node
	value any
}

func text(value string) typed    { return typed{node: parquet.String(), value: value} }
func double(value float64) typed { return typed{node: parquet.Leaf(parquet.DoubleType), value: value} }

func TestLosslessTypesAndUntidySpellingsGiveTheSameGraph(t *testing.T) {
	wide := typed{node: parquet.Decimal(0, 38, parquet.FixedLenByteArrayType(16)), value: [16]byte{15: 7}}
	scaled := func(unscaled int64) typed {
		return typed{node: parquet.Decimal(2, 10, parquet.Int64Type), value: unscaled}
	}
	small := func(n int32) typed { return typed{node: parquet.Uint(8), value: n} }
	alpha := graph.RealOrDouble(t)
	for name, columns := range map[string]map[string]typed{
		"clean": {
			"user_id": text("42"), "target_id": text("7"), "interaction_count": small(3), "risk_score": double(0.5),
		},
		"DuckDB's sum, and pandas with a gap": {
			"user_id": double(42), "target_id": double(7), "interaction_count": double(3), "risk_score": double(0.5),
			"name": {node: parquet.String()},
		},
		"Hive's decimals": {
			"USER_ID": scaled(4200), "TARGET_ID": wide, "INTERACTION_COUNT": scaled(300), "RISK_SCORE": scaled(50),
		},
		"all strings": {
			" User ID": text("42"), "target-id": text("7"), "count": text(" 3.0 "), "riskScore": text("0.50"),
			"Ａction": text(" ＣLICK "), "Target Type": text("User "),
		},
	} {
		_, err := load(t, alpha, 10, typedFile(t, columns))
		assert.True(t, err == nil, "%s: %v", name, err)
		assert.Equal(t, alpha.Facts(), []string{"User:42 0.5", "User:42 interacts_with User:7 3", "User:7"})
		alpha = graph.RealOrDouble(t)
	}

	for want, columns := range map[string]map[string]typed{
		"may have lost digits": {"user_id": double(127525757991925097), "count": small(1)},
		"not a whole number":   {"user_id": text("a"), "count": double(2.5)},
		"3.000, which is no":   {"user_id": text("a"), "count": text("3.000")},
		"it has sum(n), ":      {"user_id": text("a"), "sum(n)": double(2)},
		"is DATE":              {"user_id": {node: parquet.Date(), value: int32(1)}, "count": small(1)},
	} {
		columns["target_id"] = text("b")
		assert.ErrorContains(t, assert.ErrorOf(dryRun(t, loader.Actions{}, typedFile(t, columns))), want)
	}
}

type productRow struct {
	Product  string `parquet:"product_id"`
	Name     string `parquet:"name"`
	Category string `parquet:"category"`
}

func TestScoresAndProductsComeInFilesOfTheirOwnAndTheLatestWins(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	root := t.TempDir()
	interactions.FileAt(t, root+"/a/date=2027-01-04/r", interactions.RiskRow{User: "1", Risk: 0.4})
	interactions.FileAt(t, root+"/b/date=2027-01-03/r", interactions.RiskRow{User: "1", Risk: 0.3},
		interactions.RiskRow{User: "2", Risk: 1.25e-7})
	products := interactions.File(t, productRow{Product: "p", Name: "Two\nlines", Category: "tools"})
	counts := interactions.File(t, fullRow{User: 1, Action: "purchase", Target: "p", Count: 1})
	assert.Must(load(t, alpha, 10, root, products))(t)
	assert.Must(load(t, alpha, 10, counts))(t)
	assert.Equal(t, alpha.Facts(),
		[]string{"Product:p Two\nlines tools", "User:1 0.4", "User:1 purchased Product:p", "User:2 1.25e-07"})
}
