package models

import "strings"

// The values of key_type.
const (
	KeyTypeUID      = 1
	KeyTypeDID      = 2
	KeyTypeUniqueID = 3
	KeyTypeNID      = 9
)

const (
	// EntityTypePrefix, as dyprefix, puts "{entityType}_" in front of a nid's id.
	EntityTypePrefix = "entitytype1_"
	// BucketSuffix, as key_suffix, builds a nid's id from a bucket number instead.
	BucketSuffix = "vector"
)

var keyTypes = []Choice{
	{Number: KeyTypeUID, Code: VarUID, Label: Say("user id")},
	{Number: KeyTypeDID, Code: VarDID, Label: Say("device id")},
	{Number: KeyTypeUniqueID, Code: VarUniqueID, Label: Say("unique id")},
	{Number: KeyTypeNID, Code: VarNID, Label: Say("item id")},
}

// KeyRule is how a registration turns a key into the id that is read. Two
// registrations build the same ids exactly when their rules are equal.
type KeyRule struct {
	Type           int64
	Prefix, Suffix string
	// ByEntityType puts the request's entity type in front.
	ByEntityType bool
	// Template, if set, stands between prefix and suffix in place of the key.
	Template Template
}

// KeyInput is what a request contributes to an id.
type KeyInput struct {
	Key        string `json:"key,omitempty"` // the uid, did, uniqueID or nid
	EntityType string `json:"entity_type,omitempty"`
	Bucket     string `json:"bucket,omitempty"`
	// Request, which may be nil, fills the other names of a template.
	Request *KeyRequest `json:"request,omitempty"`
}

// KeyRule returns a registration's rule. A NULL prefix or suffix adds nothing.
func (it *Item) KeyRule() KeyRule {
	rule := KeyRule{Type: it.Int(ColKeyType), Prefix: it.Text(ColKeyPrefix), Suffix: it.Text(ColKeySuffix)}
	config := it.Config()
	rule.ByEntityType = rule.Type == KeyTypeNID && config.Get(KeyDyprefix).Text() == EntityTypePrefix
	rule.Template = Template(config.Get(KeyKeyTemplate).Text())
	return rule
}

// ByBucket reports whether the id is built from a bucket number, not from the nid.
func (r KeyRule) ByBucket() bool { return r.Type == KeyTypeNID && r.Suffix == BucketSuffix }

// startsWithEntityType is ByEntityType, except that an id that is built from a bucket never has one.
func (r KeyRule) startsWithEntityType() bool { return r.ByEntityType && !r.ByBucket() }

// KeyName is the name of the rule's key in a request, or "" if its type is unknown.
func (r KeyRule) KeyName() string {
	if r.ByBucket() {
		return VarBucket
	}
	for _, keyType := range keyTypes {
		if keyType.Number == r.Type {
			return keyType.Code
		}
	}
	return ""
}

// Names lists what a request must hold for the rule to build its ids.
func (r KeyRule) Names() []string {
	names := []string{r.KeyName()}
	if r.startsWithEntityType() {
		names = append(names, VarEntityType)
	}
	return appendNew(names, r.Template.Names()...)
}

// Input returns what a request contributes to the id of one of its keys.
func (r KeyRule) Input(request *KeyRequest, key string) KeyInput {
	return KeyInput{Key: key, Bucket: key, EntityType: request.EntityType, Request: request}
}

// Value returns what a name in a template or an operator stands for, or "".
func (r KeyRule) Value(input KeyInput, name string) string {
	switch {
	case name == VarBucket:
		return input.Bucket
	case name == VarEntityType:
		return input.EntityType
	case name == r.KeyName():
		return input.Key
	}
	if values := input.Request.Values(name); len(values) == 1 {
		return values[0]
	}
	return ""
}

// Build returns the id to read.
func (r KeyRule) Build(input KeyInput) string {
	key := input.Key
	switch {
	case r.Template != "":
		key = r.Template.Fill(func(name string) string { return r.Value(input, name) })
	case r.ByBucket():
		key = input.Bucket
	}
	if r.startsWithEntityType() {
		return input.EntityType + "_" + r.Prefix + key + r.Suffix
	}
	return r.Prefix + key + r.Suffix
}

// Parse is the inverse of Build, except that a filled template stays whole as the key.
// It fails if the rule cannot have built the id.
func (r KeyRule) Parse(id string) (KeyInput, bool) {
	var input KeyInput
	rest, hasSuffix := strings.CutSuffix(id, r.Suffix)
	var hasPrefix bool
	if r.startsWithEntityType() {
		input.EntityType, rest, hasPrefix = strings.Cut(rest, "_"+r.Prefix)
		hasPrefix = hasPrefix && input.EntityType != ""
	} else {
		rest, hasPrefix = strings.CutPrefix(rest, r.Prefix)
	}
	if r.ByBucket() {
		input.Bucket = rest
	} else {
		input.Key = rest
	}
	return input, hasPrefix && hasSuffix && rest != ""
}

// SampleKey returns a made-up request, for showing what a rule builds.
func SampleKey() KeyInput { return KeyInput{Key: "42", EntityType: "1", Bucket: "7"} }
