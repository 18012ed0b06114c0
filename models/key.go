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
	{KeyTypeUID, "uid", Say("user id")},
	{KeyTypeDID, "did", Say("device id")},
	{KeyTypeUniqueID, "uniqueID", Say("unique id")},
	{KeyTypeNID, "nid", Say("item id")},
}

// KeyTypes lists the values of key_type. Callers must not modify it.
func KeyTypes() []Choice { return keyTypes }

// KeyRule is how a registration turns a key into the id that is read. Two
// registrations build the same ids exactly when their rules are equal.
type KeyRule struct {
	Type           int64
	Prefix, Suffix string
	// ByEntityType puts the request's entity type in front.
	ByEntityType bool
}

// KeyInput is what a request contributes to an id.
type KeyInput struct {
	Key        string // the uid, did, uniqueID or nid
	EntityType string
	Bucket     string
}

// KeyRule returns a registration's rule. A NULL prefix or suffix adds nothing.
func (it *Item) KeyRule() KeyRule {
	rule := KeyRule{Type: it.Int(ColKeyType), Prefix: it.Text(ColKeyPrefix), Suffix: it.Text(ColKeySuffix)}
	rule.ByEntityType = rule.Type == KeyTypeNID && it.Config().Get(KeyDyprefix).Text() == EntityTypePrefix
	return rule
}

// ByBucket reports whether the id is built from a bucket number, not from the nid.
func (r KeyRule) ByBucket() bool { return r.Type == KeyTypeNID && r.Suffix == BucketSuffix }

// Build returns the id to read.
func (r KeyRule) Build(input KeyInput) string {
	switch {
	case r.ByBucket():
		return r.Prefix + input.Bucket + r.Suffix
	case r.ByEntityType:
		return input.EntityType + "_" + r.Prefix + input.Key + r.Suffix
	}
	return r.Prefix + input.Key + r.Suffix
}

// Parse is the inverse of Build. It fails if the rule cannot have built the id.
func (r KeyRule) Parse(id string) (KeyInput, bool) {
	var input KeyInput
	rest, hasSuffix := strings.CutSuffix(id, r.Suffix)
	var hasPrefix bool
	if r.ByEntityType && !r.ByBucket() {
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
