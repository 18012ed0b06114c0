package models

import (
	"errors"
	"strings"

	"github.com/featreg/featreg/internal/secrets"
)

// unmasker puts stored secrets back in one column, and notes which were typed instead.
type unmasker struct {
	// fields is by top key.
	fields map[string]*givenField
	// unmatched is set if a mask has no stored secret behind it.
	unmatched bool
	// unclear is set if a mask may stand for all of a stored secret, or for only a part.
	unclear bool
	// secretsInPlace counts the leaves that hold a secret where the stored value has one too.
	secretsInPlace int
	// newAsterisks is set if a value without secrets has gained what looks like a mask.
	newAsterisks bool
}

// givenField is how the secrets of one [SecretField] were given.
type givenField struct {
	leaves int   // how many have been passed so far
	kept   []int // the positions of those whose secrets were all masks
	typed  bool  // whether any secret was given in clear
	masked bool  // whether any was given as a mask
}

// unmask puts the secrets of shown back where given has masks, and says which fields then hold
// typed secrets. If a mask cannot be filled, it says why.
func unmask(column string, given Value, shown *Item) (value Value, typed map[SecretField]Typing, why Message) {
	root := rootOf(shown.Kind, column, given)
	if root.value == "" {
		return given, nil, Message{}
	}
	if !strings.Contains(given.Text, Mask) && root.masked() == root.value { // it has no masks and no secrets
		return given, nil, Message{}
	}
	stored := shown.Row.Get(column)
	old := rootOf(shown.Kind, column, stored)
	if root.value.IsObject() && old.value.IsString() { // broken JSON is being repaired
		old.value = rescueSecrets(stored.Text)
	}
	u := unmasker{fields: map[string]*givenField{}}
	restored := root.mapLeaves(old, u.restore)
	if u.newAsterisks && u.secretsInPlace < old.countSecretLeaves() {
		u.unmatched = true // a secret was moved or renamed so that it no longer looks like one
	}
	typed = u.typings(column, root, shown)
	switch {
	case restored == root.value:
		value = given
	case restored == old.value && restored.IsString() && len(typed) == 0:
		value = stored // which, unlike JSON, can hold bytes that are not text
	default:
		value = Text(restored.Text())
	}
	return value, typed, u.refusal(column)
}

// refusal says why the column cannot be saved, or is the zero Message.
func (u *unmasker) refusal(column string) Message {
	switch {
	case u.unclear:
		return Say(
			"%s has text beside a mask that hides several values, so it is unclear which to keep; leave the mask alone, or write them all again",
			column)
	case u.unmatched:
		return Say("%s holds a masked secret that matches no stored one; give the real value", column)
	}
	return Message{}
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
	if old.leaf().HasSecret() && leaf.HasSecret() {
		u.secretsInPlace++
	}
	if !strings.Contains(leaf.Text, Mask) {
		field.typed = field.typed || leaf.HasSecret()
		return given.value
	}
	if leaf.Text != old.hidden(Mask).Text() { // a diff's text may have been pasted
		leaf.Text = strings.ReplaceAll(leaf.Text, MaskChanged, Mask)
	}
	if leaf.Text == Mask && wasMaskedWhole(given, old) {
		field.masked = true
		return old.value
	}

	restored, typed, err := secrets.Restore(leaf, old.leaf())
	if errors.Is(err, secrets.ErrUnclearMask) {
		u.unclear = true
		return given.value
	}
	if err != nil {
		u.noteUnfilled(given, old)
		return given.value
	}
	field.masked = true
	if typed {
		field.typed = true
		return Quote(restored)
	}
	field.kept = append(field.kept, position)
	if restored == old.leaf().Text {
		return old.value // which may be a number
	}
	return Quote(restored)
}

// wasMaskedWhole reports whether the first release exported old as one mask, although it is not shown so now.
// That is an ordinary value whose name only sounds secret, such as eos_token, or a secret column that holds an array.
func wasMaskedWhole(given, old configNode) bool {
	if old.value.isContainer() {
		return !old.nested && old.secret && old.value.IsArray()
	}
	return old.value != "" && !old.secret && !given.secret && secrets.SoundsSecret(given.name)
}

// noteUnfilled is for a leaf with a mask that nothing stored can fill. It passes only as asterisks in ordinary text.
func (u *unmasker) noteUnfilled(given, old configNode) {
	switch {
	case given.leaf().HasSecret(), old.leaf().HasSecret():
		u.unmatched = true
	case given.value.Text() == Mask && secrets.SoundsSecret(given.name):
		u.unmatched = true
	case given.value != old.value:
		u.newAsterisks = true
	}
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
	givenHash := hashOf(root.value) // once, since a large config may have thousands of fields
	for key, given := range u.fields {
		field := SecretField{Column: column, Key: key}
		earlier, typedEarlier := shown.Typed[field]
		switch {
		case typedEarlier && given.masked && !given.typed && unmoved[key]:
			typed[field] = earlier
		case given.masked && (typedEarlier || typedWhole):
			typed[field] = newTyping() // typed and stored secrets may have changed places
		case given.typed:
			typed[field] = typingOf(givenHash, given.kept)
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
