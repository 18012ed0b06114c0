package models

import (
	"slices"
	"strings"
)

// unmasker puts stored secrets back in one column, and notes which were typed instead.
type unmasker struct {
	fields map[string]*givenField
	// orphaned is set if a mask has no stored secret behind it.
	orphaned bool
}

// givenField is how the secrets of one [SecretField] were given.
type givenField struct {
	passed int   // single values so far
	kept   []int // positions of those whose secrets were all masks
	typed  bool
	masked bool
}

// unmask puts the secrets of shown back where given has masks, and says which fields then hold
// typed secrets. It fails if a mask has none behind it.
func unmask(column string, given Value, shown *Item) (value Value, typed map[SecretField]Typing, ok bool) {
	spec, stored := shown.Kind.Spec(), shown.Row.Get(column)
	view := spotOf(spec, column, given)
	holdsMask := strings.Contains(given.Text, Mask)
	if view.value == "" || !holdsMask && view.masked() == view.value {
		return given, nil, true
	}
	old := spotOf(spec, column, stored)
	if view.value.IsObject() && old.value.IsString() { // broken JSON is being repaired
		old.value = rescueSecrets(stored.Text)
	}
	u := unmasker{fields: map[string]*givenField{}}
	restored := view.mapValues(old, u.restore)
	typed = u.typings(column, view, shown)
	switch {
	case restored == view.value:
		return given, typed, !u.orphaned
	case restored == old.value && restored.IsString() && len(typed) == 0:
		return stored, typed, !u.orphaned // with any bytes that are not text
	}
	return Text(restored.Text()), typed, !u.orphaned
}

// rescueSecrets returns the secrets of broken JSON as an object.
func rescueSecrets(text string) JSON {
	var rescued Object
	for _, found := range secretAssignments(text) {
		rescued = append(rescued, Member{Key: found.name, Value: Quote(text[found.start:found.end])})
	}
	return rescued.JSON()
}

func (u *unmasker) restore(given, old spot) JSON {
	field := u.fields[given.field]
	if field == nil {
		field = &givenField{}
		u.fields[given.field] = field
	}
	position := field.passed
	field.passed++
	if !strings.Contains(given.value.Text(), Mask) {
		field.typed = field.typed || len(given.secrets()) > 0
		return given.value
	}

	plain := given
	plain.value = Quote(strings.ReplaceAll(given.value.Text(), MaskChanged, Mask))
	switch {
	case len(plain.secrets()) > 0:
	case plain.value.Text() == Mask && soundsSecret(given.name):
		// Exports that are older than the list of look-alikes have masks for them.
		u.orphaned = u.orphaned || old.value == "" || isContainer(old.value) || old.secret
		field.masked = true
		return old.value
	default:
		return given.value // asterisks in an ordinary value
	}
	restored, typed, ok := restoreText(plain, old)
	if !ok {
		u.orphaned = true
		return given.value
	}
	field.masked = true
	field.typed = field.typed || typed
	if !typed {
		field.kept = append(field.kept, position)
	}
	return restored
}

// restoreText fills the masks of a single value from old, which must be the same apart from
// its secrets: a secret does not follow an address to another host.
func restoreText(given, old spot) (restored JSON, typed, ok bool) {
	text, oldText := given.value.Text(), old.value.Text()
	secrets, oldSecrets := given.secrets(), old.secrets()
	shown := maskSpans(oldText, oldSecrets, Mask)
	switch {
	case len(oldSecrets) == 0, given.secret != old.secret:
		return "", false, false
	case text == shown:
		return old.value, false, true
	case len(secrets) != len(oldSecrets), maskSpans(text, secrets, Mask) != shown:
		return "", false, false
	}
	parts := make([]string, len(secrets))
	for i, secret := range secrets {
		switch part := text[secret.start:secret.end]; {
		case !strings.Contains(part, Mask):
			parts[i], typed = part, true
		case standsForSecret(part, given.secret):
			parts[i] = oldText[oldSecrets[i].start:oldSecrets[i].end]
		default:
			return "", false, false
		}
	}
	if !typed {
		return old.value, false, true
	}
	given.value = Quote(replaceSpans(text, secrets, func(i int) string { return parts[i] }))
	// What was typed must not bring a kept secret into view, as a stray quote could.
	return given.value, true, given.hidden(Mask).Text() == shown
}

// standsForSecret reports whether a secret's text is a mask. Older exports masked only a part of
// some secrets: the password inside it, or its first word.
func standsForSecret(text string, isWholeValue bool) bool {
	rest, leads := strings.CutPrefix(text, Mask)
	if leads && (rest == "" || !isWholeValue && strings.ContainsAny(rest[:1], " ,;&}]")) {
		return true
	}
	isMask := func(inner span) bool { return inner.start > 0 && strings.HasPrefix(text[inner.start:], Mask) }
	return slices.ContainsFunc(findSecrets(text, messagePatterns), isMask)
}

// typings also covers masks that stand for secrets which were typed into an earlier version of a draft.
func (u *unmasker) typings(column string, view spot, shown *Item) map[SecretField]Typing {
	typed := map[SecretField]Typing{}
	var unmoved map[string]bool
	if len(shown.Typed) > 0 {
		unmoved = fieldsThatLookAlike(view, spotOf(shown.Kind.Spec(), column, shown.Row.Get(column)))
	}
	_, typedWhole := shown.Typed[SecretField{Column: column}]
	for key, given := range u.fields {
		field := SecretField{Column: column, Key: key}
		earlier, typedEarlier := shown.Typed[field]
		switch {
		case typedEarlier && given.masked && !given.typed && unmoved[key]:
			typed[field] = earlier
		case given.masked && (typedEarlier || typedWhole):
			typed[field] = newTyping(nil)
		case given.typed:
			typed[field] = newTyping(given.kept)
		}
	}
	return typed
}

// fieldsThatLookAlike finds the fields in which each mask stands for the secret at its own position.
func fieldsThatLookAlike(view, old spot) map[string]bool {
	alike := map[string]bool{}
	object, oldObject := view.masked().Object(), old.masked().Object()
	_, repeats := object.repeatedKey()
	_, repeated := oldObject.repeatedKey()
	if repeats || repeated {
		return alike
	}
	oldValues := oldObject.byKey()
	for _, member := range object {
		alike[member.Key] = member.Value == oldValues[member.Key]
	}
	return alike
}
