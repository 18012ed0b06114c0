package files

import (
	"iter"
	"strings"

	"github.com/featreg/featreg/models"
)

// node is a value in a YAML or JSON document.
type node interface {
	line() int
	// json returns the value, or "" after reporting why it has none.
	json() models.JSON
	// members yields a mapping's keys and values. It is nil for anything else.
	members() iter.Seq2[string, node]
	// elements yields a list's elements. It is nil for anything else.
	elements() iter.Seq[node]
}

// readDocument reads a mapping from the kinds' plurals to lists of items.
func (r *reader) readDocument(sec *section, root node) {
	members := root.members()
	if members == nil {
		why := models.Say(
			"expected the lists datasources, features, registrations and featuresets, each under its name")
		r.skip(sec.place(root.line()), why)
		return
	}
	for key, value := range members {
		kind, isList := kindNamed(key)
		switch {
		case r.stopped():
			return
		case isList:
			r.readList(sec, kind, value)
		case key == noteKey:
			r.readNote(sec, value.json().Object(), sec.place(value.line()))
		case !strings.HasPrefix(key, "x-"): // a place for YAML anchors, as in Compose files
			why := models.Say("%q is not datasources, features, registrations or featuresets", clip(key))
			r.skip(sec.place(value.line()), why)
		}
	}
}

func (r *reader) readList(sec *section, kind models.Kind, list node) {
	sec.lists[kind.Index()] = true
	elements := list.elements()
	if elements == nil {
		if !list.json().IsNull() {
			r.skip(sec.place(list.line()), models.Say("%s must be a list", kind.Spec().Plural))
		}
		return
	}
	for element := range elements {
		if r.stopped() {
			return
		}
		r.readItem(&entry{kind: kind, section: sec, row: element.line()}, element)
	}
}

func (r *reader) readItem(e *entry, item node) {
	members := item.members()
	if members == nil {
		r.skip(e.section.place(e.row), models.Say("expected an item's fields, each under its name"))
		return
	}
	e.fields = make([]field, 0, 8)
	hasSurrogate := false
	for key, given := range members {
		if r.stopped() {
			return
		}
		hasSurrogate = hasSurrogate || key == surrogateID
		r.readField(e, key, given)
	}
	if key := e.kind.Spec().Key; hasSurrogate && e.field(key) == nil {
		r.fail(e.section.place(e.row), notTheKey(key))
		e.unclear = true
	}
	r.add(e)
}

func (r *reader) readField(e *entry, key string, given node) {
	t := r.targets[e.kind.Index()][key]
	place := e.section.place(given.line())
	switch {
	case t == nil, t.setting != nil:
		fields := strings.Join(r.catalog.Schema.Table(e.kind).Fields(), ", ")
		r.fail(place, models.Say("there is no field %q; the fields are %s", clip(key), fields))
		e.faulty = true
		e.unclear = true
	case t.shape == shapeIgnored:
	case t.shape == shapeLabels:
		e.section.refersTo = append(e.section.refersTo, string(given.json()))
	case e.field(t.name) != nil:
		r.fail(place, models.Say("%s is given twice", key))
		e.noteFault(t)
	default:
		value, why := t.fromDocument(given.json())
		if !why.IsZero() {
			r.fail(place, why)
		}
		if value == "" {
			e.noteFault(t)
		}
		e.fields = append(e.fields, field{target: t, value: value, at: given.line()})
	}
}

// surrogateID is the usual name of a site's own row number. Someone who writes it
// without the item's real key means that key, and would get a new item by surprise.
const surrogateID = "id"

func notTheKey(key string) models.Message {
	return models.Say("an item's id goes under %s, not under id", key)
}
