package models

import (
	"slices"

	"github.com/featreg/featreg/internal/secrets"
)

// configNode is a value in a column's JSON, with what its surroundings say about secrets in it.
// A leaf is a node that is neither an object nor an array. The zero configNode is no value.
type configNode struct {
	value JSON
	// name is the column, key or command-line option that it stands under.
	name string
	// nested is set for all but the column's own value.
	nested bool
	// topKey is the key, in the column's own object, that it is under.
	topKey string
	// secret is set if all of the value is secret. Otherwise a part of its text still may be.
	secret bool
	// configOf is the kind whose config column the node is. It is empty for all other nodes.
	configOf Kind
	// code is set for a setting that routers parse, such as a key template.
	code bool
}

// rootOf returns a cell as JSON in which to look for secrets, or no value if the cell can hold none.
func rootOf(kind Kind, column string, value Value) configNode {
	if value.Type != TypeText {
		return configNode{}
	}
	spec := kind.Spec()
	isConfig := column == spec.Config
	if !isConfig && !spec.IsExtra(column) {
		return configNode{}
	}
	root := configNode{value: value.Document(), name: column}
	if root.value == "" {
		root.value = Quote(value.Text)
	}
	if isConfig {
		root.configOf = kind
	} else {
		root.secret = namesSecret(column, root.value)
	}
	return root
}

// namesSecret reports whether a name makes its value secret. A name such as password_policy is
// harmless over a leaf, but an object or an array under it could hold anything.
func namesSecret(name string, value JSON) bool {
	if value.isContainer() {
		return secrets.SoundsSecret(name)
	}
	return secrets.IsSecretName(name)
}

// members returns a node for each value of the node's object.
func (n configNode) members(object Object) []configNode {
	labelled := n.nested && slices.ContainsFunc(object, labelsSecret)
	nodes := make([]configNode, len(object))
	for i, member := range object {
		node := configNode{value: member.Value, name: member.Key, nested: true, topKey: n.topKey}
		if !n.nested {
			node.topKey = member.Key
			node.code = isParsedSetting(n.configOf, member.Key)
		}
		isLabelledValue := labelled && secrets.IsValueKey(member.Key)
		node.secret = n.secret || isLabelledValue || namesSecret(member.Key, member.Value)
		nodes[i] = node
	}
	return nodes
}

// isParsedSetting reports whether a key of a kind's config says what routers read, in a form that featreg checks.
func isParsedSetting(kind Kind, key string) bool {
	isParsed := func(setting Setting) bool { return setting.Key == key && setting.Type != SettingOpaque }
	if kind == Registration {
		return slices.ContainsFunc(registrationSettings, isParsed)
	}
	declaresIt := func(sourceType *SourceType) bool { return slices.ContainsFunc(sourceType.FeatureSettings, isParsed) }
	return kind == Feature && slices.ContainsFunc(sourceTypes, declaresIt)
}

func labelsSecret(member Member) bool {
	return member.Value.IsString() && secrets.IsLabel(member.Key, member.Value.Text())
}

func (n configNode) membersByKey() map[string]configNode {
	if !n.value.IsObject() {
		return nil
	}
	byKey := map[string]configNode{}
	for _, member := range n.members(n.value.Object()) {
		byKey[member.name] = member
	}
	return byKey
}

// elements returns a node for each value of the node's array.
func (n configNode) elements() []configNode {
	values := slices.Collect(n.value.Elements())
	isPair := len(values) == 2
	nodes := make([]configNode, len(values))
	for i, value := range values {
		nodes[i] = configNode{value: value, name: n.name, nested: true, topKey: n.topKey, secret: n.secret}
		if i == 0 || nodes[i-1].secret {
			continue
		}
		if previous := values[i-1].Text(); secrets.AnnouncesSecret(previous, isPair) {
			nodes[i].name = previous
			nodes[i].secret = true
		}
	}
	return nodes
}

// leaf returns the node as package secrets takes it. It is empty unless the node is a leaf.
func (n configNode) leaf() secrets.Value {
	if n.value.isContainer() {
		return secrets.Value{}
	}
	return secrets.Value{Text: n.value.Text(), Name: n.name, Whole: n.secret, Code: n.code}
}

// hidden returns a leaf with a mask in place of each secret.
func (n configNode) hidden(mask string) JSON {
	text, found := n.leaf().Hide(mask)
	if !found {
		return n.value
	}
	return Quote(text)
}

// masked returns any node with its secrets hidden.
func (n configNode) masked() JSON {
	return n.mapLeaves(configNode{}, func(leaf, _ configNode) JSON { return leaf.hidden(Mask) })
}

// countSecretLeaves counts the leaves below the node that hold a secret.
func (n configNode) countSecretLeaves() int {
	count := 0
	n.mapLeaves(configNode{}, func(leaf, _ configNode) JSON {
		if leaf.leaf().HasSecret() {
			count++
		}
		return leaf.value
	})
	return count
}

// leafMapper returns what is to stand in a leaf's place, given what stands there in another version.
type leafMapper func(leaf, other configNode) JSON

// mapLeaves returns the node's value with each leaf replaced. An object or an array in which
// nothing is replaced keeps its text.
func (n configNode) mapLeaves(other configNode, replace leafMapper) JSON {
	switch {
	case n.value.IsObject():
		return n.mapMembers(other, replace)
	case n.value.IsArray():
		return n.mapElements(other, replace)
	}
	return replace(n, other)
}

func (n configNode) mapMembers(other configNode, replace leafMapper) JSON {
	object := n.value.Object()
	others := other.membersByKey()
	changed := false
	for i, member := range n.members(object) {
		object[i].Value = member.mapLeaves(others[member.name], replace)
		changed = changed || object[i].Value != member.value
	}
	if !changed {
		return n.value
	}
	return object.JSON()
}

func (n configNode) mapElements(other configNode, replace leafMapper) JSON {
	elements := n.elements()
	mapped := make([]JSON, len(elements))
	changed := false
	for i, counterpart := range counterparts(elements, other) {
		mapped[i] = elements[i].mapLeaves(counterpart, replace)
		changed = changed || mapped[i] != elements[i].value
	}
	if !changed {
		return n.value
	}
	return Array(mapped)
}

// counterparts pairs each element with the one of other that is the same when masked,
// so that removing one host from a list does not hand its password to the next.
func counterparts(elements []configNode, other configNode) []configNode {
	paired := make([]configNode, len(elements))
	if !other.value.IsArray() {
		return paired
	}
	others := other.elements()
	candidates := map[Member][]int{}
	for i, element := range others {
		shown := element.asShown()
		candidates[shown] = append(candidates[shown], i)
	}
	taken := make([]bool, len(others))
	for i, element := range elements {
		shown := element.asShown()
		if free := candidates[shown]; len(free) > 0 {
			paired[i] = others[free[0]]
			taken[free[0]] = true
			candidates[shown] = free[1:]
		}
	}
	if len(others) != len(elements) {
		return paired
	}
	// In a list of the same length, an element without a match was edited in place.
	for i := range elements {
		if paired[i].value == "" && !taken[i] {
			paired[i] = others[i]
		}
	}
	return paired
}

// asShown is equal for two nodes that a person who sees only masks cannot tell apart.
func (n configNode) asShown() Member {
	return Member{Key: n.name, Value: n.masked().Canonical()}
}
