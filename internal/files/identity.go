package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// identityIndex finds the item that an entry without an id describes, so that
// applying a file twice does not register everything twice. An item is known by
// what it does for routers: its columns, and as much of its JSON as the entry gives.
type identityIndex struct {
	catalog Published
	// items holds an index for each criterion that an entry has needed.
	items map[criterion]map[string][]*models.Item
}

// criterion is what is compared, beside the columns that routers read.
type criterion struct {
	kind        models.Kind
	wholeConfig bool
	settings    string // keys of the JSON column, joined with blanks so that a criterion can be a map's key
	withName    bool
}

// find returns an entry's identity and the items that have it. The identity is ""
// if the entry says too little to have one.
func (x *identityIndex) find(e *entry) (string, []*models.Item) {
	by := criterionOf(e)
	item := models.ItemOf(e.kind, e.value())
	if e.kind == models.FeatureSet {
		return x.findSet(item.Meta.Name)
	}
	config := item.Text(e.kind.Spec().Config)
	if config == "" && e.kind != models.Registration {
		return "", nil
	}
	if len(config) > models.MaxConfigBytes || models.JSON(config).Depth() > models.MaxConfigDepth {
		return "", nil // costly to compare, and the registry will refuse it
	}
	identity := by.identity(item)
	found := x.index(by)[identity]
	if len(found) > 1 && item.Meta.Name != "" {
		by.withName = true
		if named := x.index(by)[by.identity(item)]; len(named) > 0 {
			found = named
		}
	}
	return identity, found
}

// findSet is find for a feature set, which is known by its name.
func (x *identityIndex) findSet(name string) (string, []*models.Item) {
	if name == "" {
		return "", nil
	}
	by := criterion{kind: models.FeatureSet}
	identity := by.identity(&models.Item{Meta: models.Meta{Name: name}})
	return identity, x.index(by)[identity]
}

func criterionOf(e *entry) criterion {
	by := criterion{kind: e.kind}
	if config := e.field(e.kind.Spec().Config); config != nil && config.value != "" {
		by.wholeConfig = true
		return by
	}
	// These settings say what is read, so they are compared even if the entry leaves them out.
	keys := map[models.Kind][]string{
		models.Datasource:   {models.KeyClientID, models.KeyTableID, models.KeyPersonasType},
		models.Feature:      {models.KeyField},
		models.Registration: {models.KeyDyprefix, models.KeyKeyTemplate, models.KeyOperators},
	}[e.kind]
	for _, f := range e.fields {
		if f.setsSetting() {
			keys = append(keys, f.setting.Key)
		}
	}
	slices.Sort(keys)
	by.settings = strings.Join(slices.Compact(keys), " ")
	return by
}

func (x *identityIndex) index(by criterion) map[string][]*models.Item {
	if x.items == nil {
		x.items = map[criterion]map[string][]*models.Item{}
	}
	if x.items[by] == nil {
		index := map[string][]*models.Item{}
		for item := range x.catalog.All(by.kind) {
			identity := by.identity(item)
			index[identity] = append(index[identity], item)
		}
		x.items[by] = index
	}
	return x.items[by]
}

func (by criterion) identity(item *models.Item) string {
	if by.kind == models.FeatureSet {
		return string(by.kind) + "\x00" + models.FoldName(item.Meta.Name)
	}
	spec := by.kind.Spec()
	parts := append(make([]string, 0, 12), string(by.kind))
	for _, column := range spec.Columns {
		switch column {
		case spec.Key, spec.Config:
		case models.ColRegisterType: // left out, it is 0
			parts = append(parts, strconv.FormatInt(item.Int(column), 10))
		default:
			parts = append(parts, item.Text(column))
		}
	}
	if by.wholeConfig {
		// Masked, because files hold masks, and so that a match cannot confirm a guessed secret.
		parts = append(parts, string(item.Masked().Config().JSON().Canonical()))
	} else {
		config := item.Config()
		for key := range strings.FieldsSeq(by.settings) {
			parts = append(parts, key, config.Get(key).Text())
		}
	}
	if by.withName {
		parts = append(parts, item.Meta.Name)
	}
	return strings.Join(parts, "\x00")
}
