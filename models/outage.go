package models

// Outage is the features and registrations of one data source that became unwell together.
type Outage struct {
	// First is a feature, if any of them is.
	First Unwell
	// Source is nil for registrations that have none.
	Source                  *Item
	Features, Registrations int
	// Sets names the feature sets that read any of them.
	Sets []string
	// Suspect is nil unless one release, or drift, had just touched at least half of them.
	Suspect *HealthMark
}
