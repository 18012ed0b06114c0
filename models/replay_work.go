package models

// This file is what featreg and a router say to each other about a replay. docs/replay-protocol.md describes it.

// Limits on a replay.
const (
	// MinReplayKeys is the fewest keys of which counts are given. Fewer would say too much about each.
	MinReplayKeys = 20
	// MaxReplayKeys is the most keys that one item is read for.
	MaxReplayKeys = 200
	// MaxOfferedSamples bounds the features and the registrations that one offer lists.
	MaxOfferedSamples = 250_000
)

// ReplayNotice answers a router that waits for work.
type ReplayNotice struct {
	// Work is set if the router should ask for a lease.
	Work bool `json:"work"`
}

// ReplayOffer asks for work, and says what the router can reproduce.
type ReplayOffer struct {
	Router string `json:"router"`
	// Cursor names the state that the router serves. Only a current router gets work.
	Cursor      string  `json:"cursor"`
	SourceTypes []int64 `json:"source_types"`
	// Conversions are the names of map_func that it can run.
	Conversions []string `json:"conversions,omitempty"`
	// Understands lists those of [Extensions] that it acts on.
	Understands []string `json:"understands,omitempty"`
	// Locates is set if it can say where a source keeps its values.
	Locates bool `json:"locates,omitempty"`
	ReplaySamples
}

// ReplaySamples lists the samples in which a router holds at least [MinReplayKeys] keys.
type ReplaySamples struct {
	// Features are those that it was asked for with assembled ids.
	Features []int64 `json:"features,omitempty"`
	// Registrations are those that it was asked for with keys, and KeyNames the sorts of those keys, such as "uid".
	Registrations []int64  `json:"registrations,omitempty"`
	KeyNames      []string `json:"key_names,omitempty"`
}

// ReplayWork is one piece of a replay, ready to run. Its rows hold secrets.
type ReplayWork struct {
	// Lease goes back in the report. It is empty if there is no work for this router.
	Lease string `json:"lease,omitempty"`
	// Keys is the most keys to read for one task.
	Keys int `json:"keys,omitempty"`
	// Before and After have the rows that the tasks read through, without the change and with it.
	Before ReplayRows   `json:"before,omitzero"`
	After  ReplayRows   `json:"after,omitzero"`
	Tasks  []ReplayTask `json:"tasks,omitempty"`
	// Locate has rows of data sources, in place of tasks. Only a router that offers to locate gets any.
	Locate []Object `json:"locate,omitempty"`
}

// ReplayRows are rows of the three tables, as the feed sends them.
type ReplayRows struct {
	Datasources   []Object `json:"datasources,omitempty"`
	Features      []Object `json:"features,omitempty"`
	Registrations []Object `json:"registrations,omitempty"`
}

// ReplayTask has one item read both ways.
type ReplayTask struct {
	Ref
	// Before is nil for a new item, and After for a deleted one. Every value is missing on that side.
	Before *ReplayRead `json:"before,omitempty"`
	After  *ReplayRead `json:"after,omitempty"`
	// Convert is set if values are compared as the registrations convert them, and not as the store holds them.
	Convert bool `json:"convert,omitempty"`
	// Samples are drawn from in turn, until there are enough keys.
	Samples []ReplaySample `json:"samples"`
}

// ReplayRead names the rows that one side of a task reads through.
type ReplayRead struct {
	SourceID  int64 `json:"source_id"`
	FeatureID int64 `json:"feature_id"`
	// RegisterID is nil if the task is of a feature.
	RegisterID *int64 `json:"register_id,omitempty"`
}

// SampleKind says what a router's sample is of.
type SampleKind string

// The kinds of sample.
const (
	SampleOfFeature      SampleKind = "feature"      // the assembled ids that a feature was read for
	SampleOfRegistration SampleKind = "registration" // the keys that a registration was read for
	SampleOfKeyName      SampleKind = "key_name"     // the keys of one sort, whatever they were read for
)

// ReplaySample says which keys to draw.
type ReplaySample struct {
	Of SampleKind `json:"of"`
	// ID is that of the feature or the registration.
	ID      int64  `json:"id,omitempty"`
	KeyName string `json:"key_name,omitempty"`

	// The rest is for assembled ids. An id that has Strip, and none of Skip, is read as it is before the change,
	// and with Add in place of Strip after it.
	Strip Affixes   `json:"strip,omitzero"`
	Add   Affixes   `json:"add,omitzero"`
	Skip  []Affixes `json:"skip,omitempty"`
}

// ReplayReport is what came of a piece of work. It has no place for a key, a value or an error's text.
type ReplayReport struct {
	Lease string `json:"lease"`
	// Results may leave out the tasks for which there was no time. They are leased again.
	Results []ReplayResult `json:"results,omitempty"`
	// Locations has one for each row of [ReplayWork.Locate].
	Locations []Location `json:"locations,omitempty"`
}

// ReplayResult is what came of one task.
type ReplayResult struct {
	Ref
	ReplayCounts
	// Cause says why keys failed after the change, if any did.
	Cause ReplayCause `json:"cause,omitempty"`
}

// ReplayCounts sorts keys by what a change does to their values.
type ReplayCounts struct {
	// Keys is the sum of the next five. It is 0, or at least [MinReplayKeys].
	Keys    int `json:"keys"`
	Same    int `json:"same"`
	Changed int `json:"changed"`
	Lost    int `json:"lost"`
	Gained  int `json:"gained"`
	Failed  int `json:"failed"`
	// Empty counts those of Same that have no value either way, and Moving those that would not keep still.
	Empty  int `json:"empty,omitempty"`
	Moving int `json:"moving,omitempty"`
	// Unread counts further keys, which could not be read even without the change.
	Unread int `json:"unread,omitempty"`
}

// ReplayCause is why a read failed.
type ReplayCause string

// The causes.
const (
	CauseClientFile ReplayCause = "client_file" // the router lacks the source's client file
	CauseStore      ReplayCause = "store"       // the store failed, or was too slow
	CauseConversion ReplayCause = "conversion"  // the operators or map_func refuse the value
	CauseRequest    ReplayCause = "request"     // callers do not send all that the registration needs
)
