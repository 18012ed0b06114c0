package organise

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// maxStemChars leaves room for what makes a name unique.
const maxStemChars = models.MaxNameChars - 50

// namer proposes names. It must be given sources, then features, then registrations, since each may be named after
// the one that it reads through.
type namer struct {
	catalog *catalog.Masked
	from    string
	given   map[models.Ref]string
	// taken has the keys of the given names, by kind.
	taken [models.KindCount]map[string]bool
}

func newNamer(published *catalog.Masked, from string) *namer {
	n := &namer{catalog: published, from: from, given: map[models.Ref]string{}}
	for i := range n.taken {
		n.taken[i] = map[string]bool{}
	}
	return n
}

// propose returns a name that no item of the kind has or was given, or "" if the item has one.
func (n *namer) propose(item *models.Item) string {
	if item.Meta.Name != "" || n.from == models.FromNothing {
		return ""
	}
	stem := n.stemOf(item)
	name := stem
	if item.Kind == models.Registration && n.isTaken(item.Kind, name) {
		name = joined(stem, n.keyTypeOf(item))
	}
	if n.isTaken(item.Kind, name) {
		stem = joined(stem, strconv.FormatInt(item.ID, 10))
		name = stem
	}
	for count := 2; n.isTaken(item.Kind, name); count++ {
		name = joined(stem, strconv.Itoa(count))
	}
	n.given[item.Ref()] = name
	n.taken[item.Kind.Index()][models.NameKey(name)] = true
	return name
}

func (n *namer) isTaken(kind models.Kind, name string) bool {
	for range n.catalog.Named(kind, name) {
		return true
	}
	return n.taken[kind.Index()][models.NameKey(name)]
}

// stemOf returns the best name for an item, whether or not it is free.
func (n *namer) stemOf(item *models.Item) string {
	stem := ""
	if n.from != models.FromField {
		stem = textIn(item, n.from)
		if stem == "" {
			stem = textInLikely(item, wordForName)
		}
	}
	if stem == "" {
		stem = n.whatItReads(item)
	}
	stem = tidy(stem)
	if stem == "" {
		return joined(string(item.Kind), strconv.FormatInt(item.ID, 10))
	}
	if !models.CheckNotAnID(stem).IsZero() { // such as a WTable's column key
		return tidy(joined(n.contextOf(item), stem))
	}
	return stem
}

func (n *namer) whatItReads(item *models.Item) string {
	switch {
	case item.Kind == models.Datasource:
		return n.storeOf(item)
	case item.Kind == models.Feature:
		return setting(item.Config(), models.KeyField)
	case item.IsLocalFill(n.catalog.Assumptions()):
		class := item.Text(models.ColMapFunc)
		return class[strings.LastIndex(class, ".")+1:]
	}
	return n.nameOf(n.catalog.Parent(item))
}

// storeOf names a data source after its client and table. A number says too little without the type of store.
func (n *namer) storeOf(source *models.Item) string {
	config := source.Config()
	client := cmp.Or(setting(config, models.KeyClientID), setting(config, models.KeyPersonasType))
	if !models.CheckNotAnID(client).IsZero() {
		client = joined(n.contextOf(source), client)
	}
	if client == "" {
		return ""
	}
	return joined(client, setting(config, models.KeyTableID))
}

// setting reads a key of a config, even if it is misspelt. A secret reads as "".
func setting(config models.Object, key string) string {
	value := config.Get(key)
	if misspelt := models.Misspellings(config, key); value.Text() == "" && len(misspelt) > 0 {
		value = config.Get(misspelt[0])
	}
	if strings.Contains(value.Text(), models.Mask) || !value.IsString() && !value.IsNumber() {
		return ""
	}
	return value.Text()
}

// contextOf returns the words to put before a stem that would be taken for an id.
func (n *namer) contextOf(item *models.Item) string {
	if sourceType := item.SourceType(); item.Kind == models.Datasource && sourceType != nil {
		return strings.ToLower(strings.ReplaceAll(sourceType.Name, " ", "_"))
	}
	if parent := n.nameOf(n.catalog.Parent(item)); parent != "" && models.CheckNotAnID(parent).IsZero() {
		return parent
	}
	return string(item.Kind)
}

// nameOf returns the name that an item has or was given. The item may be nil.
func (n *namer) nameOf(item *models.Item) string {
	if item == nil {
		return ""
	}
	if item.Meta.Name != "" {
		return item.Meta.Name
	}
	return n.given[item.Ref()]
}

func (n *namer) keyTypeOf(registration *models.Item) string {
	for _, choice := range n.catalog.Assumptions().Choices(models.ColKeyType) {
		if choice.Number == registration.Int(models.ColKeyType) {
			return choice.Code
		}
	}
	return ""
}

// joined puts underscores between the parts that are not empty.
func joined(parts ...string) string {
	whole := ""
	for _, part := range parts {
		if whole != "" && part != "" {
			whole += "_"
		}
		whole += part
	}
	return whole
}

// tidy makes one short line of a text, without blanks, so that it can be typed in a shell.
func tidy(text string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	runes := []rune(strings.Join(strings.FieldsFunc(text, isGap), "_"))
	return string(runes[:min(len(runes), maxStemChars)])
}
