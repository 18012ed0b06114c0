package models

import (
	"cmp"
	"slices"
	"strconv"
)

// Kind says what an item is: a row of one of the three tables, or a feature set.
type Kind string

// The kinds of item.
const (
	Datasource   Kind = "datasource"
	Feature      Kind = "feature"
	Registration Kind = "registration"
	FeatureSet   Kind = "featureset"
)

// Kinds lists the kinds that have a table, so that each comes after the one that it refers to.
func Kinds() [3]Kind { return [3]Kind{Datasource, Feature, Registration} }

// KindCount is the length of an array that has an element for each of [AllKinds].
const KindCount = 4

// AllKinds is [Kinds], and then the feature set.
func AllKinds() [KindCount]Kind {
	return [KindCount]Kind{Datasource, Feature, Registration, FeatureSet}
}

// The columns that routers read.
const (
	ColSourceID       = "source_id"
	ColSourceType     = "source_type"
	ColSourceConfig   = "source_config"
	ColFeatureID      = "feature_id"
	ColFeatureConfig  = "feature_config"
	ColRegisterID     = "register_id"
	ColRegisterType   = "register_type"
	ColKeyType        = "key_type"
	ColKeyPrefix      = "key_prefix"
	ColKeySuffix      = "key_suffix"
	ColMapFunc        = "map_func"
	ColRegisterConfig = "register_config"
)

// KindSpec is everything in which one kind differs from the others.
type KindSpec struct {
	Plural string // in URLs, files and the feed
	Table  string // "" for the feature set

	Key      string   // the column that holds the item's id
	Config   string   // the JSON column
	Columns  []string // every column that routers read, the key first
	Integers []string // those of Columns that hold whole numbers

	Parent       Kind // the kind that it refers to, if any
	ParentColumn string
	Child        Kind // the kind that refers to it, if any
}

var kindSpecs = [KindCount]KindSpec{
	{
		Plural:   "datasources",
		Table:    "t_feature_datasource",
		Key:      ColSourceID,
		Config:   ColSourceConfig,
		Columns:  []string{ColSourceID, ColSourceType, ColSourceConfig},
		Integers: []string{ColSourceID, ColSourceType},
		Child:    Feature,
	},
	{
		Plural:       "features",
		Table:        "t_feature_config",
		Key:          ColFeatureID,
		Config:       ColFeatureConfig,
		Columns:      []string{ColFeatureID, ColSourceID, ColFeatureConfig},
		Integers:     []string{ColFeatureID, ColSourceID},
		Parent:       Datasource,
		ParentColumn: ColSourceID,
		Child:        Registration,
	},
	{
		Plural: "registrations",
		Table:  "t_feature_register",
		Key:    ColRegisterID,
		Config: ColRegisterConfig,
		Columns: []string{
			ColRegisterID, ColFeatureID, ColRegisterType, ColKeyType,
			ColKeyPrefix, ColKeySuffix, ColMapFunc, ColRegisterConfig,
		},
		Integers:     []string{ColRegisterID, ColFeatureID, ColRegisterType, ColKeyType},
		Parent:       Feature,
		ParentColumn: ColFeatureID,
	},
	{
		Plural:   "featuresets",
		Key:      ColSetID,
		Config:   ColMembers,
		Columns:  []string{ColSetID, ColMembers},
		Integers: []string{ColSetID},
	},
}

// Index is the kind's position in [AllKinds], or -1 if it is not one.
func (k Kind) Index() int {
	switch k { // every rule calls this, and a switch is much faster than slices.Index
	case Datasource:
		return 0
	case Feature:
		return 1
	case Registration:
		return 2
	case FeatureSet:
		return 3
	}
	return -1
}

// Valid reports whether k is one of [AllKinds].
func (k Kind) Valid() bool { return k.Index() >= 0 }

// HasTable reports whether the items of a valid kind are rows of one of the three tables.
func (k Kind) HasTable() bool { return k != FeatureSet }

// Spec describes a valid kind. Callers must not modify it.
func (k Kind) Spec() *KindSpec { return &kindSpecs[k.Index()] }

// Noun names a valid kind in words.
func (k Kind) Noun() Message {
	return [...]Message{Say("data source"), Say("feature"), Say("registration"), Say("feature set")}[k.Index()]
}

// IsExtra reports whether a column is the site's own, rather than one that routers read.
func (s *KindSpec) IsExtra(column string) bool { return !slices.Contains(s.Columns, column) }

// Ref names one item.
type Ref struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id"`
}

// Message names the item in words that can be translated.
func (r Ref) Message() Message {
	if !r.Kind.Valid() {
		return Verbatim(string(r.Kind) + " " + strconv.FormatInt(r.ID, 10))
	}
	return Say("%s %s", r.Kind.Noun(), r.ID)
}

// Compare orders refs by kind, as in [AllKinds], then by id.
func (r Ref) Compare(other Ref) int {
	if r.Kind != other.Kind {
		return cmp.Compare(r.Kind.Index(), other.Kind.Index())
	}
	return cmp.Compare(r.ID, other.ID)
}
