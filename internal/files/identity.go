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
	// claims are the entries that edit items. An item is not found by what such an entry takes from it.
	claims map[models.Ref]*entry
	// items holds an index for each criterion that an entry has needed.
	items map[criterion]map[string][]*models.Item
}

// criterion is what is compared, beside the columns that routers read.
type criterion struct {
	kind        models.Kind
	wholeConfig bool
	settings    string // keys of the JSON column, joined with blanks so that a criterion can be a map's key
	withName    bool
	// onlyRole compares a registration's feature, key type and name in place of all that routers read.
	onlyRole bool
	// onlyFree leaves out the items that other entries edit. Two ids of another registry are two items.
	onlyFree bool
}

// find returns an entry's identity and the items that have it. The identity is ""
// if the entry says too little to have one.
func (x *identityIndex) find(e *entry) (string, []*models.Item) {
	if e.kind == models.FeatureSet {
		return "", nil // two models may well read the same
	}
	by := criterionOf(e)
	unmatched := *e // so that its value holds only what the file says
	unmatched.current = nil
	item := models.ItemOf(e.kind, unmatched.value())
	config := item.Text(e.kind.Spec().Config)
	if (config == "" && e.kind != models.Registration) || !isComparable(config) {
		return "", nil
	}
	identity := by.identity(item)
	found := x.index(by)[identity]
	if len(found) > 1 && item.Meta.Name != "" {
		by.withName = true
		if named := x.index(by)[by.identity(item)]; len(named) > 0 {
			found = named
		}
	}
	if by.onlyFree && len(found) == 1 && x.claims[found[0].Ref()] != nil {
		return identity, nil // it was taken after the index was made
	}
	return identity, found
}

// inSameRole lists the registrations with an entry's name, feature and key type.
func (x *identityIndex) inSameRole(e *entry) []*models.Item {
	if e.givenName() == "" {
		return nil
	}
	by := criterion{kind: e.kind, onlyRole: true}
	return x.index(by)[by.identity(models.ItemOf(e.kind, e.value()))]
}

func criterionOf(e *entry) criterion {
	by := criterion{kind: e.kind, onlyFree: e.foreignID != nil}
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
			if claim := x.claims[item.Ref()]; claim != nil && (by.onlyFree || !claim.agreesWith(item)) {
				continue
			}
			identity := by.identity(item)
			index[identity] = append(index[identity], item)
		}
		x.items[by] = index
	}
	return x.items[by]
}

func (by criterion) identity(item *models.Item) string {
	if by.onlyRole {
		role := []string{item.Text(models.ColFeatureID), item.Text(models.ColKeyType), models.NameKey(item.Meta.Name)}
		return strings.Join(role, "\x00")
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
		parts = append(parts, comparableConfig(item))
	} else {
		config := item.Config()
		for key := range strings.FieldsSeq(by.settings) {
			parts = append(parts, key, config.Get(key).Text())
		}
	}
	if by.withName {
		parts = append(parts, models.NameKey(item.Meta.Name))
	}
	return strings.Join(parts, "\x00")
}
