package models

import (
	"strings"
	"time"
)

// LiveTarget says what to read live: a published item, or what a change or some operations
// would do. An Item beside either narrows the read to that item.
type LiveTarget struct {
	Item   *Ref  `json:"item,omitempty"`
	Change int64 `json:"change,omitempty"`
	// Version, if given, must be the change's.
	Version int  `json:"version,omitempty"`
	Ops     []Op `json:"ops,omitempty"`
}

// LiveRead asks for the values of some sample keys.
type LiveRead struct {
	LiveTarget
	Keys SampleKeys `json:"keys"`
}

// LiveResult is what a live read found.
type LiveResult struct {
	Subjects []LiveSubject `json:"subjects"`
	// More is set if there were more than [MaxLiveSubjects]. Those without evidence go first.
	More bool `json:"more"`
	// Version is that of the change to which the outcomes were attached, if any.
	Version int `json:"version,omitempty"`
}

// LiveSubject is a registration, or a feature that has none, with its readings.
type LiveSubject struct {
	Ref
	Title string `json:"title"`
	// Before is with the published items, and After with the change. Either is empty if there was nothing to read.
	Before []Reading `json:"before"`
	After  []Reading `json:"after"`
	// Refusal says why the values are not the caller's to see.
	Refusal Message `json:"refusal,omitzero"`
}

// LiveNeeds says what to ask for before a live read.
type LiveNeeds struct {
	// Names are those of a [KeyRequest], and [VarIDs].
	Names []string
	// Parameters may be left out. Each is the first declaration of its name.
	Parameters Parameters
	// Refusal says why there can be no read.
	Refusal Message
}

// VarIDs names the whole ids among [SampleKeys].
const VarIDs = "ids"

// Evidence is the outcome of a live read through one item of a change. It holds no key and no value.
type Evidence struct {
	Ref
	Outcome ReadOutcome `json:"outcome"`
	Actor   string      `json:"actor"`
	At      time.Time   `json:"at"`
}

// ChangeEvidence is the evidence for a change's current version.
type ChangeEvidence struct {
	Version int `json:"version"`
	// Items are the first [DefaultPageSize], those without a value first.
	Items []Evidence `json:"items"`
	// Readable counts the items that a live read can go through, and Proven those that have given a value.
	// Owed counts those that have not, though their team's policy requires it. All are 0 for a change
	// that was published without a live read.
	Readable int `json:"readable"`
	Proven   int `json:"proven"`
	Owed     int `json:"owed"`
}

// ForRouter returns a copy of an item, which may be nil, with only the columns and the settings
// that a read depends on. No secret is among those, and no address.
func (it *Item) ForRouter(sourceType *SourceType) *Item {
	if it == nil {
		return nil
	}
	config := it.Config()
	known := Object{}
	for _, setting := range settingsRead(it.Kind, sourceType) {
		known = known.With(setting.Key, config.Get(setting.Key))
	}
	spec := it.Kind.Spec()
	bare := &Item{Kind: it.Kind, ID: it.ID}
	for _, column := range spec.Columns {
		bare.Row = bare.Row.set(column, it.Row.Get(column))
	}
	bare.Row = bare.Row.set(spec.Config, Text(string(known.JSON())))
	return bare
}

// settingsRead lists the settings that a router reads in a kind's JSON column. The source type may be nil.
func settingsRead(kind Kind, sourceType *SourceType) []Setting {
	switch {
	case kind == Registration:
		return append([]Setting{{Key: KeyDyprefix}}, registrationSettings...)
	case sourceType == nil:
		return nil
	case kind == Feature:
		return sourceType.FeatureSettings
	}
	return sourceType.SourceSettings
}

// SourceIdentity is equal for two data sources that read the same data, however they spell their settings.
func (it *Item) SourceIdentity() string {
	sourceType := it.SourceType()
	if sourceType == nil {
		return ""
	}
	config := it.Config()
	parts := []string{sourceType.Code}
	for _, setting := range sourceType.SourceSettings {
		value := config.Get(setting.Key)
		if n, ok := value.Int(); ok {
			value = Integer(n)
		}
		parts = append(parts, strings.ToLower(value.Text())) // some file systems ignore case
	}
	return strings.Join(parts, "/")
}
