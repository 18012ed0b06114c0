package models

import "time"

// MaxNodeBatchKeys is how many keys one request to a feature node may ask for.
const MaxNodeBatchKeys = 1000

// MaxNodeTopicChars bounds the topics that a node reports. It is Kafka's limit on one topic's name.
const MaxNodeTopicChars = 249

// NodeStatus is what a feature node says of itself.
type NodeStatus struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Ready is set once it has caught up with Kafka, and so answers reads.
	Ready bool `json:"ready"`
	// Topic lists its topics, with commas. It is empty if it does not consume from Kafka.
	Topic string `json:"topic,omitempty"`
	// Lag is how many offsets it is behind the topics' ends, over all partitions.
	Lag int64 `json:"lag"`
	// Fault says why it cannot consume, or cannot tell its lag, which is then the last known.
	Fault string `json:"fault,omitempty"`
	// Applied and Malformed count messages since it started.
	Applied   int64 `json:"applied"`
	Malformed int64 `json:"malformed"`
	// Empty counts the messages that it skipped because their value is {}.
	Empty int64 `json:"empty,omitempty"`
	// Missed counts the offsets that Kafka deleted before it had read them.
	Missed int64 `json:"missed"`
	// Rebuilding says why it cannot know that it saw every delete, while it reads a partition again.
	Rebuilding string `json:"rebuilding,omitempty"`
	// Rebuilds counts how often it has begun that since it started.
	Rebuilds int64 `json:"rebuilds,omitempty"`
	// Unconfirmed counts the values that Kafka may have deleted without its knowledge, as of its last sweep.
	Unconfirmed int64 `json:"unconfirmed,omitempty"`
	DiskBytes   int64 `json:"disk_bytes"`
	// Stopped is set in the last report of a node that shuts down.
	Stopped bool `json:"stopped,omitempty"`
}

// Node is a feature node that reports to the registry.
type Node struct {
	NodeStatus
	LastContact time.Time `json:"last_contact"`
	// Silent is set once its last report is older than [RouterSilence].
	Silent bool `json:"silent"`
}
