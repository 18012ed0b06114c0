package files

import (
	"slices"
	"strconv"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

func isPlaceholder(id models.JSON) bool {
	_, is := models.Placeholder(id)
	return is
}

// isName reports whether a value that stands for an item is its name.
func isName(id models.JSON) bool {
	return id.IsString() && !isPlaceholder(id) && models.CanBeName(id.Text())
}

// onlyCalled returns the one published item that a name stands for, or says why there is none.
func (p Published) onlyCalled(kind models.Kind, name string) (models.Ref, models.Message) {
	ref, refusal := catalog.OnlyOne(kind, name, p.Names.Called(kind, name))
	if refusal != nil {
		return ref, refusal.Message
	}
	return ref, models.Message{}
}

// referredKind returns the kind of the items that a field of another kind refers to.
func referredKind(kind models.Kind, field string) models.Kind {
	switch field {
	case models.ColMembers:
		return models.Registration
	case models.FieldReplacedBy:
		return kind
	}
	return kind.Spec().Parent
}

// idsIn returns what a field that refers to items holds: one id, or a list.
func idsIn(value models.JSON) []models.JSON {
	if value.IsArray() {
		return slices.Collect(value.Elements())
	}
	return []models.JSON{value}
}

// followReferences turns the names, placeholders and foreign ids in one field of a kind's entries into what they
// mean here. The items that they refer to must have been matched.
func (s *resolver) followReferences(kind models.Kind, name string) {
	entries := s.entries[kind.Index()]
	for _, e := range entries {
		if e.section.origin == elsewhere {
			s.noteSharedIDs(e, name)
		}
	}
	for _, e := range entries {
		f := e.field(name)
		if f == nil || f.value.IsNull() || s.stopped() {
			continue
		}
		if f.shape == shapeMembers && f.value.IsArray() {
			f.value = s.followList(e, f)
		} else if f.shape != shapeMembers {
			f.value = s.follow(e, name, f.value)
		}
		if f.value == "" {
			e.noteFault(f.target)
		}
	}
}

// followList returns "" if it could not follow one of the elements.
func (s *resolver) followList(e *entry, f *field) models.JSON {
	ids := idsIn(f.value)
	if len(ids) > models.MaxSetMembers {
		return f.value // for the registry to refuse
	}
	for i, id := range ids {
		ids[i] = s.follow(e, f.name, id)
	}
	if slices.Contains(ids, "") {
		return ""
	}
	return models.Array(ids)
}

// follow returns an id or a placeholder, or "" after reporting why there is none.
func (s *resolver) follow(e *entry, field string, given models.JSON) models.JSON {
	kind := referredKind(e.kind, field)
	id, isNumber := given.Int()
	meant := given
	var why models.Message
	switch {
	case isNumber && e.section.origin == elsewhere:
		meant, why = s.followForeign(e, e.section.foreignRef(kind, id))
	case isName(given):
		meant, why = s.followName(kind, given.Text())
	case s.placeholders[given] != "":
		meant = s.placeholders[given]
	}
	if !why.IsZero() {
		s.fail(e.place(field), why)
	}
	return meant
}

// followName looks among the files' entries first, and then among the published items.
func (s *resolver) followName(kind models.Kind, name string) (models.JSON, models.Message) {
	named := s.entriesCalled(kind, name)
	if len(named) == 0 {
		ref, why := s.catalog.onlyCalled(kind, name)
		if !why.IsZero() {
			return "", why
		}
		return models.Integer(ref.ID), models.Message{}
	}
	id := s.idOf(named[0])
	for _, other := range named[1:] {
		if s.idOf(other) != id && !other.faulty {
			return "", models.Say("%q could be the item in %s or that in %s; give an id or a placeholder",
				clip(name), named[0].place("").Message(), other.place("").Message())
		}
	}
	s.named[kind.Index()][models.NameKey(name)] = named[:1] // so that the others are not looked at again
	return id, models.Message{}
}

// entriesCalled lists the entries of a name. As in the catalog, a registration also goes by its feature's, but not
// before one that has that name itself, and last of all if it has a name of its own.
func (s *resolver) entriesCalled(kind models.Kind, name string) []*entry {
	named := s.named[kind.Index()][models.NameKey(name)]
	if len(named) > 0 || kind != models.Registration {
		return named
	}
	for range s.catalog.Names.Named(kind, name) {
		return nil
	}
	ofFeature := s.registrationsOf(name)
	hasName := func(e *entry) bool { return e.givenName() != "" }
	nameless := slices.DeleteFunc(slices.Clone(ofFeature), hasName)
	if len(nameless) > 0 || len(s.catalog.Names.Called(kind, name)) > 0 {
		return nameless
	}
	return ofFeature
}

// registrationsOf lists the entries that register the feature of a name.
func (s *resolver) registrationsOf(name string) []*entry {
	feature, why := s.followName(models.Feature, name)
	if !why.IsZero() {
		return nil
	}
	if s.registrationsByFeature == nil {
		s.registrationsByFeature = map[models.JSON][]*entry{}
		for _, e := range s.entries[models.Registration.Index()] {
			parent := e.given(models.ColFeatureID)
			s.registrationsByFeature[parent] = append(s.registrationsByFeature[parent], e)
		}
	}
	return s.registrationsByFeature[feature]
}

// idOf returns the id of a matched entry's item. A new one with no id gets a placeholder.
func (s *resolver) idOf(e *entry) models.JSON {
	switch {
	case e.repeats != nil:
		return s.idOf(e.repeats)
	case e.current != nil:
		return models.Integer(e.current.ID)
	case e.id == "":
		s.placeholderCount++
		e.id = models.Quote("$new-item-" + strconv.Itoa(s.placeholderCount))
	}
	return e.id
}

// giveID sets an entry's id. If it had a placeholder, that means the id from now on.
func (s *resolver) giveID(e *entry, id models.JSON) {
	if isPlaceholder(e.id) {
		s.placeholders[e.id] = id
	}
	e.id = id
}
