package files

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

const (
	// refersToField is where an export says what the ids of the items that it leaves out stand for, as in
	// {"datasource 12": "user-profile"}. Only another registry reads it.
	refersToField = "refers_to"
	// fingerprintMark starts a label that is no name.
	fingerprintMark  = "#"
	fingerprintBytes = 6
)

// labeller gives items labels that mean the same in every registry.
type labeller struct {
	catalog Published
	// ofSources saves working a source's fingerprint out for each of its features.
	ofSources map[int64]string
	// byFingerprint is made for a kind when it is first needed.
	byFingerprint [models.KindCount]map[string][]int64
}

func newLabeller(catalog Published) *labeller {
	return &labeller{catalog: catalog, ofSources: map[int64]string{}}
}

// label is the name that identifies an item, or else its fingerprint.
func (l *labeller) label(item *models.Item) string {
	name := item.Meta.Name
	if name != "" && item.Kind.HasUniqueNames() && !strings.HasPrefix(name, fingerprintMark) {
		return name
	}
	if item.Kind != models.Datasource {
		return l.fingerprint(item)
	}
	if l.ofSources[item.ID] == "" {
		l.ofSources[item.ID] = l.fingerprint(item)
	}
	return l.ofSources[item.ID]
}

// fingerprint is a hash of what an item does for routers, without ids or secrets. Exports hold it, so it must not
// change between versions.
func (l *labeller) fingerprint(item *models.Item) string {
	spec := item.Kind.Spec()
	parts := []string{comparableConfig(item)}
	for _, column := range spec.Columns {
		if column != spec.Key && column != spec.Config && column != spec.ParentColumn {
			parts = append(parts, item.Text(column))
		}
	}
	if ref, hasParent := item.Parent(l.catalog.Site); hasParent {
		if parent := l.catalog.Get(ref); parent != nil {
			parts = append(parts, models.NameKey(l.label(parent)))
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fingerprintMark + hex.EncodeToString(sum[:fingerprintBytes])
}

// find lists, in order, the ids of the items that have a label.
func (l *labeller) find(kind models.Kind, label string) []int64 {
	if !strings.HasPrefix(label, fingerprintMark) {
		return slices.Collect(l.catalog.Names.Named(kind, label))
	}
	if l.byFingerprint[kind.Index()] == nil {
		index := map[string][]int64{}
		for item := range l.catalog.All(kind) {
			fingerprint := l.fingerprint(item)
			index[fingerprint] = append(index[fingerprint], item.ID)
		}
		l.byFingerprint[kind.Index()] = index
	}
	return l.byFingerprint[kind.Index()][label]
}

// refKey spells a ref as [refersToField] does.
func refKey(ref models.Ref) string { return string(ref.Kind) + " " + string(models.Integer(ref.ID)) }

// readLabels collects what the sections from other registries have under [refersToField].
func (s *resolver) readLabels() {
	for _, sec := range s.sections {
		if sec.origin != elsewhere {
			continue
		}
		for _, text := range sec.refersTo {
			labels, _ := models.ParseJSON(text) // without them, the ids are refused where they are used
			if labels.IsString() {
				labels, _ = models.ParseJSON(labels.Text()) // a cell in the quoted form
			}
			for _, member := range labels.Object() {
				kind, digits, _ := strings.Cut(member.Key, " ")
				if id, ok := models.ParseID(digits); ok {
					s.foreignLabels[sec.foreignRef(models.Kind(kind), id)] = member.Value.Text()
				}
			}
		}
	}
}

// noteSharedIDs finds the foreign ids that mean the same here, as the entry's item refers to them in both registries.
func (s *resolver) noteSharedIDs(e *entry, field string) {
	given := e.given(field)
	if given.IsNull() || isPlaceholder(given) {
		return
	}
	kind := referredKind(e.kind, field)
	var stored []models.JSON
	for _, value := range idsIn(given) {
		id, isNumber := value.Int()
		ref := e.section.foreignRef(kind, id)
		if !isNumber || s.byForeignRef[ref] != nil || s.sharedIDs[ref] {
			continue
		}
		if stored == nil {
			stored = s.idsInCounterpart(e, field)
		}
		s.sharedIDs[ref] = slices.Contains(stored, models.Integer(id))
	}
}

// idsInCounterpart returns what a field refers to in the item with the entry's name, or with its id and content.
func (s *resolver) idsInCounterpart(e *entry, field string) []models.JSON {
	if e.kind.HasUniqueNames() && e.givenName() != "" {
		for id := range s.catalog.Names.Named(e.kind, e.givenName()) {
			return idsIn(s.catalog.Get(models.Ref{Kind: e.kind, ID: id}).Field(field))
		}
	}
	id, _ := e.given(e.kind.Spec().Key).Int()
	if item := s.catalog.Get(models.Ref{Kind: e.kind, ID: id}); item != nil && e.agreesWith(item) {
		return idsIn(item.Field(field))
	}
	return []models.JSON{}
}

// followForeign returns what another registry's id means here.
func (s *resolver) followForeign(e *entry, ref foreignRef) (models.JSON, models.Message) {
	if listed := s.byForeignRef[ref]; listed != nil {
		return s.idOf(listed), models.Message{}
	}
	same := models.Integer(ref.ID)
	registerType, _ := e.given(models.ColRegisterType).Int()
	if ref.Kind == models.Feature && e.kind == models.Registration && registerType == s.catalog.Site.LocalFill {
		return same, models.Message{} // routers do not follow it
	}
	label := s.foreignLabels[ref]
	var found []int64
	if label != "" {
		found = s.labeller.find(ref.Kind, label)
	}
	_, hasSameID := slices.BinarySearch(found, ref.ID)
	isNamed := label != "" && !strings.HasPrefix(label, fingerprintMark)
	isNamedOtherwiseHere := isNamed && s.catalog.Get(ref.Ref).Field(models.FieldName).Text() != ""
	switch {
	case len(found) == 1:
		return models.Integer(found[0]), models.Message{}
	case hasSameID, s.sharedIDs[ref] && !isNamedOtherwiseHere:
		return same, models.Message{}
	case isNamed:
		return "", models.Say(
			"%s is %q in the registry that this file came from, and no single item has that name here; add it to the import, or write the name of the one that is meant",
			ref.Ref, clip(label))
	}
	return "", models.Say(
		"%s is an id in the registry that this file came from, and nothing tells which item that is here; add it to the import, or write its name here in place of the id",
		ref.Ref)
}
