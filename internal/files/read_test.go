package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// wanted is what each ordinary way to write one feature and its registration must give.
var wanted = []string{
	`add feature 100231 {"feature_config":{"field":"pv7"},"name":"浏览","source_id":12}`,
	`add registration 500231 {"feature_id":100231,"key_prefix":"u_","key_type":1,"map_func":"double"}`,
}

const (
	cleanHeader = "feature_id,name,source_id,field,register_id,key_type,key_prefix,key_suffix,map_func\n"
	cleanRow    = "100231,浏览,12,pv7,500231,1,u_,,double\n"
	cleanCSV    = cleanHeader + cleanRow
)

func TestFilesAsPeopleSaveThemGiveTheSameOps(t *testing.T) {
	for name, text := range map[string]string{
		"clean.csv":      cleanCSV,
		"bom-crlf.CSV":   "\ufeff" + strings.ReplaceAll(cleanCSV, "\n", "\r\n"),
		"cr.csv":         strings.ReplaceAll(cleanCSV, "\n", "\r"),
		"semicolons.csv": "sep=;\n" + strings.ReplaceAll(cleanCSV, ",", ";"),
		"tabs.tsv":       strings.ReplaceAll(cleanCSV, ",", "\t"),
		"padded.csv":     strings.ReplaceAll(cleanCSV, ",", ", "),
		"title.csv":      "Features, third quarter\nOwner,Team\n\n" + cleanHeader + ",,,\n  \n" + cleanRow + ",,,,\n",
		"words.csv": "Map Func,KEY-PREFIX,keyType,Registration ID,Field *,Source ID,Name,Feature ID,notes\n" +
			"double,u_,UID,500231.0, pv7 ,１２,浏览,100231.00,ask ops\n",
		"chinese.csv": "特征ID,特征名称,数据源ID（必填）,字段,注册项ID,键类型,前缀,后缀,转换函数\n" +
			"100231,浏览,12,pv7,500231,用户,u_,,double\n",
		"exponent.csv": cleanHeader + "1.00231E+05,浏览,1.20E+01,pv7,500231,1E+00,u_,,double",
		"mixed.csv": "kind,feature_id,register_id,name,source_id,feature_config,key_type,key_prefix,map_func\n" +
			"注册项,100231,500231,,,,1,u_,double\n" +
			"Feature,100231,,浏览,12,\"{\"\"field\"\":\"\"pv7\"\"}\"\n",
		"plain.json": `{
			"registrations": [{"register_id": "500231", "feature_id": 100231.0, "key_type": "uid",
				"key_prefix": "u_", "map_func": "double"}],
			"features": [{"feature_id": 100231, "id": 4, "revision": 2, "name": "浏览", "source_id": 12,
				"feature_config": {"field":"pv7"}}]}`,
		"anchors.yml": "x-user: &user {key_type: uid, key_prefix: u_, map_func: string}\n" +
			"registrations:\n- {map_func: double, <<: *user, register_id: 500231, feature_id: 100231}\n" +
			"---\n---\n" +
			"features:\n- feature_id: 100231 # new\n  name: 浏览\n  source_id: '12'\n  feature_config: {field: pv7}\n",
	} {
		t.Run(name, func(t *testing.T) { assertEffect(t, sample(), plain, file(name, text), wanted...) })
	}
}

func TestWhatIsAmbiguousOrLossyNamesItsPlaceAndCause(t *testing.T) {
	for _, bad := range []struct{ name, text, want string }{
		{
			name: "a.csv",
			text: cleanHeader + "1.27526E+17,a,12,x",
			want: "a.csv, row 2, column feature_id: feature_id is 1.27526E+17, a number whose last digits",
		},
		{
			name: "a.csv",
			text: cleanHeader + "1,a,12,1.27526E+17",
			want: "row 2, column field: field is 1.27526E+17",
		},
		{
			name: "a.csv",
			text: cleanHeader + "1,a,12,x,2,1,#N/A",
			want: "column key_prefix: key_prefix is #N/A, a formula without a result",
		},
		{
			name: "a.csv",
			text: cleanHeader + "100.000,a,12,x",
			want: `feature_id is "100.000", which is not a whole number`,
		},
		{
			name: "a.csv",
			text: cleanHeader + "1,\"two\nlines\",12,x\n\n2,b,12,y,3,phone",
			want: `row 4, column key_type: key_type is "phone"; use a number or one of uid, did, uniqueID, nid`,
		},
		{
			name: "a.csv",
			text: "feature_id,source_id\n1,12\n1.0,12",
			want: "row 3, column feature_id: feature_id 1 is also in a.csv, row 2",
		},
		{
			name: "a.csv",
			text: cleanCSV + "100231,other,12,pv7,500232,2,d_,,double",
			want: "row 3, column name: this is the same feature as in a.csv, row 2, but its name differs",
		},
		{
			name: "a.csv",
			text: "source_id,field,key_type\n12,x,1\n12,x,1",
			want: "row 3: this is the same registration as in a.csv, row 2",
		},
		{name: "a.csv", text: "feature_id,name\n1,a,b", want: "row 2, column C: this cell is under no heading"},
		{
			name: "a.csv",
			text: "feature_id,feature_config\n1,{\"field\":\"a\"}",
			want: "row 2: a quote is out of place",
		},
		{
			name: "a.csv",
			text: "register_id,prefix,key_prefix\n1,a,b",
			want: "row 1: columns B and C both hold key_prefix",
		},
		{name: "a.csv", text: "id,source_id,field\n7,12,x", want: "an item's id goes under feature_id"},
		{
			name: "a.csv",
			text: "kind,feature_id,key_type\nfeature,1,2",
			want: "column key_type: a feature has no such field",
		},
		{name: "a.csv", text: "apples,pears\n1,2", want: "a.csv: no row is a header"},
		{name: "a.csv", text: cleanHeader, want: "holds no data source, feature, registration or feature set"},
		{
			name: "a.csv",
			text: "feature_id,name,# exported from registry=here\n1,a",
			want: "column C: the note of where this file was exported from is damaged",
		},
		{
			name: "a.csv",
			text: cleanHeader + "1,\xe4\xaf\xc0\xc0,12,x",
			want: "a.csv, line 2: the text is not valid utf-8; name its encoding with the encoding option",
		},
		{name: "a.yaml", text: "", want: "holds no data source"},
		{name: "a.yaml", text: "features:\n\t- name: a", want: "indent with spaces"},
		{name: "a.yaml", text: "featurs: []", want: `line 1: "featurs" is not datasources`},
		{name: "a.yaml", text: "features:\n- name: a\n  nmae: b", want: `line 3: there is no field "nmae"`},
		{name: "a.yaml", text: "features:\n- name: a\n  name: b", want: "line 3: name is given twice"},
		{
			name: "a.yaml",
			text: "features:\n- feature_config:\n    a: 1\n    a: 2",
			want: "line 4: a is given twice",
		},
		{name: "a.yaml", text: "features:\n- id: 7\n  name: b", want: "line 2: an item's id goes under feature_id"},
		{name: "a.yaml", text: "features:\n- name: !env NAME", want: "the YAML tag !env"},
		{name: "a.yaml", text: "features:\n- feature_config: &a {b: *a}", want: "nested more than 32 levels"},
		{name: "a.json", text: "{\n\"features\": [\n{},\n]}", want: "a.json, line 4: this is not valid JSON"},
		{
			name: "a.json",
			text: "\n{\"features\": [\n{\"name\": \"a\",\n\"source_id\": 1.5}]}",
			want: "a.json, line 4: source_id is \"1.5\"",
		},
		{name: "a.json", text: "[]", want: "expected the lists"},
		{name: "a.xlsx", text: cleanCSV, want: "not an xlsx workbook"},
		{name: "a.xls", text: "", want: "the name must end in"},
	} {
		imported := read(t, sample(), plain, file(bad.name, bad.text))
		assert.True(t, imported.Failed() && imported.Ops == nil, "%q gave %d ops", bad.text, len(imported.Ops))
		assert.Contains(t, findings(imported), bad.want)
	}
}

func TestTheEncodingOptionReadsGB18030(t *testing.T) {
	text := assert.Must(simplifiedchinese.GB18030.NewEncoder().String(cleanCSV))(t)
	assertEffect(t, sample(), models.ImportOptions{Encoding: "GB18030"}, file("a.csv", text), wanted...)

	_, err := files.Read(nil, sample(), models.ImportOptions{Encoding: "ansi"}, anyMemory)
	assert.Refused(t, err, models.Invalid)
}

func TestValuesAreKeptAsWritten(t *testing.T) {
	assertEffect(t, sample(), plain, file("a.csv", "register_id,prefix,suffix\n9, u_ ,NULL"),
		`set registration 9 key_prefix=" u_ "`,
		`set registration 9 key_suffix=null`)

	const numberLike = `registrations:
- {register_id: 9, key_prefix: 007, key_suffix: 1.10, register_config: {n: 127525757991925097, on: no}}`
	assertEffect(t, sample(), plain, file("a.yaml", numberLike),
		`set registration 9 key_prefix="007"`,
		`set registration 9 key_suffix="1.10"`,
		`set registration 9 register_config={"n":127525757991925097,"on":"no"}`)
}

func TestABlankCellKeepsAValueUnlessItWasClearedInAnExport(t *testing.T) {
	byHand := read(t, sample(), plain, file("a.csv", "register_id,suffix,map_func,scene\n9,,,push"))
	assert.Equal(t, effect(sample(), byHand), `set registration 9 scene="push"`)
	assert.Contains(t, findings(byHand), `column suffix: a blank cell keeps "_v2"`)

	exported := write(t, sample(), models.ExportOptions{Format: models.CSV})
	assertEffect(t, sample(), plain, edited(t, edited(t, exported, "_v2,double", ","), "clicks", ""),
		`set feature 7 name=""`, `set registration 9 key_suffix=""`, "set registration 9 map_func=null")
}

func TestAnUnknownColumnIsReportedOnce(t *testing.T) {
	imported := read(t, sample(), plain, file("a.csv", "register_id,key_type,key_prefx\n1,1,a\n2,1,b"))
	const want = "warning: a.csv, column key_prefx: this column is not a field of these items, so it is ignored"
	assert.Equal(t, findings(imported), want)
}

func TestAProblemWithAnOpIsLocatedInItsFile(t *testing.T) {
	imported := read(t, sample(), plain,
		file("a.csv", "title\n\n数据源,字段,前缀\n12,pv7,u_"),
		file("b.yaml", "datasources:\n- source_id: 3\n  source_config: {}"))
	for want, problem := range map[models.Place]models.Problem{
		{File: "b.yaml", Line: 3}:             {Kind: models.Datasource, ID: 3, Field: "source_config.clientId"},
		{File: "a.csv", Row: 4, Column: "字段"}: {Path: "ops[1].value.feature_config.field"},
		{File: "a.csv", Row: 4, Column: "前缀"}: {Path: "ops[2].value.key_prefix", Field: "key_prefix"},
		{File: "a.csv", Row: 4}:               {Path: "ops[2].value.key_type"},
		{}:                                    {Kind: models.Feature, ID: 7},
	} {
		assert.Equal(t, imported.Locate(problem).Place, want)
	}
}

func TestALargeYAMLFileReadsLikeASmallOne(t *testing.T) {
	const count = 3000
	for name, c := range map[string]struct{ head, item, owner string }{
		"plain": {
			head:  "features:\n",
			item:  "  - feature_id: %d\n    owner: ads-owner\n",
			owner: "ads-owner",
		},
		"after a document": {
			head:  "datasources: []\n---\nfeatures:\n",
			item:  "- feature_id: %d\n  owner: ads-owner\n",
			owner: "ads-owner",
		},
		"with aliases": {
			head:  "x-me: &me ads-owner\nfeatures:\n",
			item:  "- feature_id: %d\n  owner: *me # the same for all\n",
			owner: "ads-owner",
		},
		"items inside text": {
			head:  "features:\n",
			item:  "- feature_id: %d\n  owner: \"a\n- b\n- c\n- d\"\n",
			owner: "a - b - c - d",
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := []byte(c.head)
			for id := range count {
				text = fmt.Appendf(text, c.item, id)
			}
			imported := read(t, sample(), plain, file("a.yaml", string(text)))
			assert.True(t, len(imported.Ops) == count, "%d ops, and %s", len(imported.Ops), findings(imported))
			for i, op := range imported.Ops {
				linesBefore := strings.Count(c.head, "\n") + i*strings.Count(c.item, "\n")
				owner := imported.Locate(models.Problem{Path: models.OpPath(i, "owner")})
				assert.Equal(t, owner.Place.Line, linesBefore+2)
				assert.Equal(t, op.Value.Get("owner").Text(), c.owner)
			}
		})
	}
}

func TestAFolderGivesItsVisibleFilesOfKnownFormats(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yaml", "ads/a.csv", "README.md", ".github/ci.yml", "~$open.xlsx"} {
		path := filepath.Join(dir, name)
		assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		assert.NoError(t, os.WriteFile(path, []byte(name), 0o600))
	}
	loaded := assert.Must(files.Load(dir))(t)
	assert.Len(t, loaded, 2)
	assert.Equal(t, string(loaded[0].Data), "ads/a.csv")
	assert.Equal(t, string(loaded[1].Data), "b.yaml")
}

func TestATeamHasOneSpellingHoweverItsAccentsWereSaved(t *testing.T) {
	for _, input := range []models.File{
		file("a.csv", "feature_id,source_id,team\n7,12,cafe\u0301\n"),
		file("a.yaml", "features: [{feature_id: 7, source_id: 12, team: cafe\u0301}]"),
	} {
		assertEffect(t, sample(), plain, input, "set feature 7 team=\"caf\u00e9\"")
	}
}

func TestPackedFilesComeBackExactlyOrNotAtAll(t *testing.T) {
	sent := []models.File{file("团队/"+strings.Repeat("长", 200)+".csv", "\xff\x00"), file("empty.yaml", "")}
	packed := files.Pack(sent)
	assert.Equal(t, assert.Must(files.Unpack(packed))(t), sent)

	_, err := files.Unpack(packed[:len(packed)/2])
	assert.Refused(t, err, models.Invalid)
}
