package models

import (
	"slices"
	"strings"
)

const (
	// Mask stands for a secret. Saving it keeps the secret that is stored.
	Mask = "********"
	// MaskChanged stands for a secret that an edit replaces, so that reviewers see that it does.
	MaskChanged = Mask + "(changed)"
)

// spot is a value in a column, with what its surroundings say of it. The zero spot is no value.
type spot struct {
	value JSON
	// name is the column, key or command-line option that it stands under.
	name string
	// field is the key of the column's own object that it is in, if nested is set.
	field  string
	nested bool
	// secret is set if all of the value is secret. Otherwise a part of its text still may be.
	secret bool
}

func isContainer(value JSON) bool { return value.IsObject() || value.IsArray() }

// namesSecret reports whether a name makes its value secret. Only a single value can be known for a look-alike.
func namesSecret(name string, value JSON) bool {
	return soundsSecret(name) && (isContainer(value) || !isLookAlike(name))
}

// spotOf returns a cell as JSON to look for secrets in, or the zero spot if it has no place for any.
func spotOf(spec *KindSpec, column string, value Value) spot {
	isConfig := column == spec.Config
	if value.Type != TypeText || !isConfig && !spec.IsExtra(column) {
		return spot{}
	}
	cell := spot{value: value.Document(), name: column}
	if cell.value == "" {
		cell.value = Quote(value.Text)
	}
	cell.secret = !isConfig && namesSecret(column, cell.value)
	return cell
}

// members returns the spots of an object's values.
func (s spot) members(object Object) []spot {
	labelled := s.nested && hasSecretLabel(object)
	spots := make([]spot, len(object))
	for i, member := range object {
		secret := s.secret || namesSecret(member.Key, member.Value) || labelled && isValueKey(member.Key)
		spots[i] = spot{value: member.Value, name: member.Key, field: s.field, nested: true, secret: secret}
		if !s.nested {
			spots[i].field = member.Key
		}
	}
	return spots
}

// hasSecretLabel reports whether an object is a pair such as {"name": "password", "value": "…"}.
func hasSecretLabel(object Object) bool {
	return slices.ContainsFunc(object, func(member Member) bool {
		key := lettersOf(member.Key)
		isLabel := key == "k" || hasAnySuffix(key, []string{"name", "key", "header", "名", "名称"})
		return isLabel && member.Value.IsString() && !soundsSecret(member.Key) && isSecretName(member.Value.Text())
	})
}

func isValueKey(key string) bool {
	key = lettersOf(key)
	return key == "v" || key == "val" || hasAnySuffix(key, []string{"value", "values", "值"})
}

// elements returns the spots of an array's values.
func (s spot) elements() []spot {
	values := slices.Collect(s.value.Elements())
	spots := make([]spot, len(values))
	for i, value := range values {
		spots[i] = spot{value: value, name: s.name, field: s.field, nested: true, secret: s.secret}
		if i > 0 && !spots[i-1].secret && announcesSecret(values[i-1].Text(), len(values) == 2) {
			spots[i].name, spots[i].secret = values[i-1].Text(), true
		}
	}
	return spots
}

// announcesSecret reports whether the next element of a list is the value of a secret option or header.
func announcesSecret(element string, inPair bool) bool {
	isOption := strings.HasPrefix(element, "-")
	if !isOption && !inPair || strings.TrimFunc(element, isNameLetter) != "" {
		return false
	}
	lower := strings.ToLower(element)
	isHeader := strings.HasPrefix(lower, "x-") || lower == "authorization" || lower == "cookie"
	return (isOption || isHeader) && isSecretName(element)
}

// secrets locates the secrets in the text of a single value.
func (s spot) secrets() []span {
	if _, isFlag := s.value.Bool(); isFlag || isContainer(s.value) {
		return nil
	}
	text := s.value.Text()
	switch {
	case text == "":
		return nil
	case s.secret:
		return []span{{start: 0, end: len(text)}}
	case strings.Contains(text, "@") && isAddressName(s.name):
		return findSecrets(text, addressPatterns)
	}
	return findSecrets(text, configPatterns)
}

// hidden returns a single value with a mask in place of each secret.
func (s spot) hidden(mask string) JSON {
	secrets := s.secrets()
	if len(secrets) == 0 {
		return s.value
	}
	return Quote(maskSpans(s.value.Text(), secrets, mask))
}

// masked returns any value with its secrets hidden.
func (s spot) masked() JSON {
	return s.mapValues(spot{}, func(single, _ spot) JSON { return single.hidden(Mask) })
}

// mapValues returns the value with each single value in it replaced by what visit makes of it.
// visit also gets what stands in the same place in other.
func (s spot) mapValues(other spot, visit func(single, other spot) JSON) JSON {
	changed := false
	switch {
	case s.value.IsObject():
		object, others := s.value.Object(), other.membersByKey()
		for i, member := range s.members(object) {
			object[i].Value = member.mapValues(others[member.name], visit)
			changed = changed || object[i].Value != member.value
		}
		if changed {
			return object.JSON()
		}
	case s.value.IsArray():
		elements := s.elements()
		mapped := make([]JSON, len(elements))
		for i, counterpart := range counterparts(elements, other) {
			mapped[i] = elements[i].mapValues(counterpart, visit)
			changed = changed || mapped[i] != elements[i].value
		}
		if changed {
			return Array(mapped)
		}
	default:
		return visit(s, other)
	}
	return s.value
}

func (s spot) membersByKey() map[string]spot {
	if !s.value.IsObject() {
		return nil
	}
	byKey := map[string]spot{}
	for _, member := range s.members(s.value.Object()) {
		byKey[member.name] = member
	}
	return byKey
}

// counterparts pairs each element with the one of other that looks the same when masked,
// so that removing one host from a list does not hand its password to the next.
func counterparts(elements []spot, other spot) []spot {
	paired := make([]spot, len(elements))
	if !other.value.IsArray() {
		return paired
	}
	look := func(s spot) Member { return Member{Key: s.name, Value: s.masked().Canonical()} }
	others := other.elements()
	alike := map[Member][]int{}
	for i, element := range others {
		key := look(element)
		alike[key] = append(alike[key], i)
	}
	taken := make([]bool, len(others))
	for i, element := range elements {
		if key := look(element); len(alike[key]) > 0 {
			at := alike[key][0]
			paired[i], taken[at], alike[key] = others[at], true, alike[key][1:]
		}
	}
	for i := range elements {
		if paired[i].value == "" && len(others) == len(elements) && !taken[i] {
			paired[i] = others[i]
		}
	}
	return paired
}

// Masked returns the item with its secrets hidden: the item itself if it has none.
func (it *Item) Masked() *Item { return it.maskedAgainst(nil) }

// maskedAgainst also shows which secrets replace those of before, which may be nil.
func (it *Item) maskedAgainst(before *Item) *Item {
	if it == nil {
		return nil
	}
	spec, masked := it.Kind.Spec(), it
	for i, cell := range it.Row {
		view := spotOf(spec, cell.Column, cell.Value)
		if view.value == "" {
			continue
		}
		hidden := view.masked()
		if hidden == view.value {
			continue
		}
		if before != nil {
			hidden = it.markChanges(before, cell.Column, view)
		}
		if masked == it {
			masked = it.Clone()
			masked.Typed = nil
		}
		masked.Row[i].Value = Text(hidden.Text())
	}
	return masked
}

// markChanges masks one column, with [MaskChanged] for each secret that replaces one of before.
func (it *Item) markChanges(before *Item, column string, view spot) JSON {
	passed := map[string]int{}
	return view.mapValues(spotOf(it.Kind.Spec(), column, before.Row.Get(column)), func(single, old spot) JSON {
		field := SecretField{Column: column, Key: single.field}
		retyped := it.Typed[field].replaces(before.Typed[field], passed[single.field])
		passed[single.field]++
		if old.value != "" && (retyped || !old.value.Equal(single.value)) {
			return single.hidden(MaskChanged)
		}
		return single.hidden(Mask)
	})
}
