package models

// Timeline is the part of a change's conversation that its page shows to one reader.
type Timeline struct {
	Events []ChangeEvent // oldest first
	// Earlier counts the events before them.
	Earlier int
	// Remarks counts the events, shown or not, in which someone wrote something.
	Remarks int
	// UnseenSince is the version that the reader last reviewed, if someone else edited the change after that.
	UnseenSince int
}

// EventsWithoutRemark lists the events whose comment is not a remark, but what the event is about.
func EventsWithoutRemark() []EventType {
	return []EventType{EventCanaryStarted, EventScheduled, EventSplit}
}
