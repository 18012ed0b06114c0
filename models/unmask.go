package models

import (
	"strings"

	"github.com/featreg/featreg/internal/secrets"
)

// unmasker puts stored secrets back in one column, and notes which were typed instead.
type unmasker struct {
	// fields is by top key.
	fields map[string]*givenField
	// unmatched is set if a mask has no stored secret behind it.
	unmatched bool
}

// givenField is how the secrets of one [SecretField] were given.
type givenField struct {
	leaves int   // how many have been passed so far
	kept   []int // the positions of those whose secrets were all masks
	typed  bool  // whether any secret was given in clear
	masked bool  // whether any was given as a mask
}

// unmask puts the secrets of shown back where given has masks, and says which fields then hold
// typed secrets. It fails if a mask has none behind it.
func unmask(column string, given Value, shown *Item) (value Value, typed map[SecretField]Typing, ok bool) {
	root := rootOf(shown.Kind, column, given)
	if root.value == "" {
		return given, nil, true
	}
	if !strings.Contains(given.Text, Mask) && root.masked() == root.value { // it has no masks and no secrets
		return given, nil, true
	}
	stored := shown.Row.Get(column)
	old := rootOf(shown.Kind, column, stored)
	if root.value.IsObject() && old.value.IsString() { // broken JSON is being repaired
		old.value = rescueSecrets(stored.Text)
	}
	u := unmasker{fields: map[string]*givenField{}}
	restored := root.mapLeaves(old, u.restore)
	typed = u.typings(column, root, shown)
	switch {
	case restored == root.value:
		value = given
	case restored == old.value && restored.IsString() && len(typed) == 0:
		value = stored // which, unlike JSON, can hold bytes that are not text
	default:
		value = Text(restored.Text())
	}
	return value, typed, !u.unmatched
}

// rescueSecrets returns the secrets of broken JSON as an object.
func rescueSecrets(text string) JSON {
	var rescued Object
	for _, found := range secrets.Assignments(text) {
		rescued = append(rescued, Member{Key: found.Name, Value: Quote(found.Text)})
	}
	return rescued.JSON()
}

// restore returns a leaf with its masks filled from old.
func (u *unmasker) restore(given, old configNode) JSON {
	field := u.field(given.topKey)
	position := field.leaves
	field.leaves++

	leaf := given.leaf()
	if !strings.Contains(leaf.Text, Mask) {
		field.typed = field.typed || leaf.HasSecret()
		return given.value
	}
	leaf.Text = strings.ReplaceAll(leaf.Text, MaskChanged, Mask)
	if !leaf.HasSecret() {
		if leaf.Text != Mask || !secrets.SoundsSecret(leaf.Name) {
			return given.value // asterisks in an ordinary value
		}
		// Older exports masked ordinary values whose names only sound secret, such as eos_token.
		if old.value == "" || old.value.isContainer() || old.secret {
			u.unmatched = true
		}
		field.masked = true
		return old.value
	}

	restored, typed, ok := secrets.Restore(leaf, old.leaf())
	if !ok {
		u.unmatched = true
		return given.value
	}
	field.masked = true
	if typed {
		field.typed = true
		return Quote(restored)
	}
	field.kept = append(field.kept, position)
	return old.value
}

func (u *unmasker) field(topKey string) *givenField {
	if u.fields[topKey] == nil {
		u.fields[topKey] = &givenField{}
	}
	return u.fields[topKey]
}

// typings says which fields hold typed secrets. A mask counts as typed too if it stands for a
// secret that was typed into an earlier version of the draft.
func (u *unmasker) typings(column string, root configNode, shown *Item) map[SecretField]Typing {
	typed := map[SecretField]Typing{}
	var unmoved map[string]bool
	if len(shown.Typed) > 0 {
		unmoved = unmovedFields(root, rootOf(shown.Kind, column, shown.Row.Get(column)))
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

// unmovedFields finds the fields in which each mask stands for the secret at its own position.
func unmovedFields(root, old configNode) map[string]bool {
	object := root.masked().Object()
	oldObject := old.masked().Object()
	_, repeats := object.repeatedKey()
	_, oldRepeats := oldObject.repeatedKey()
	if repeats || oldRepeats {
		return nil
	}
	unmoved := map[string]bool{}
	oldValues := oldObject.byKey()
	for _, member := range object {
		unmoved[member.Key] = member.Value == oldValues[member.Key]
	}
	return unmoved
}
