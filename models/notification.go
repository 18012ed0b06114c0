package models

import "time"

// Topic is a sort of event that people can be told of.
type Topic string

// The topics.
const (
	TopicReviewRequested   Topic = "review.requested"
	TopicReviewDecided     Topic = "review.decided"
	TopicReplayDiffers     Topic = "replay.differs"
	TopicPublished         Topic = "release.published"
	TopicEmergency         Topic = "release.emergency"
	TopicCanaryAborted     Topic = "canary.aborted"
	TopicScheduleSuspended Topic = "schedule.suspended"
	TopicScheduleDelayed   Topic = "schedule.delayed"
	TopicRouterBehind      Topic = "router.behind"
	TopicDrift             Topic = "drift.found"
	TopicThresholdCrossed  Topic = "threshold.crossed"
	// TopicRecovered goes to whoever hears of TopicThresholdCrossed, so no filter names it.
	TopicRecovered Topic = "threshold.recovered"
	// TopicTest is sent to one endpoint when an admin asks, so no filter names it.
	TopicTest Topic = "endpoint.test"
)

// Topics lists the topics that an endpoint can choose from.
func Topics() []Topic {
	return []Topic{
		TopicReviewRequested, TopicReviewDecided, TopicPublished, TopicEmergency, TopicCanaryAborted,
		TopicScheduleSuspended, TopicScheduleDelayed, TopicRouterBehind, TopicDrift, TopicThresholdCrossed,
		TopicReplayDiffers,
	}
}

// Label names the topic in words.
func (t Topic) Label() Message {
	return map[Topic]Message{
		TopicReviewRequested:   Say("Review requested"),
		TopicReviewDecided:     Say("Review decided"),
		TopicReplayDiffers:     Say("Replay differs"),
		TopicPublished:         Say("Release published"),
		TopicEmergency:         Say("Emergency publish"),
		TopicCanaryAborted:     Say("Canary aborted"),
		TopicScheduleSuspended: Say("Scheduled change suspended"),
		TopicScheduleDelayed:   Say("Scheduled change delayed"),
		TopicRouterBehind:      Say("Router behind"),
		TopicDrift:             Say("Drift found"),
		TopicThresholdCrossed:  Say("Threshold crossed"),
		TopicRecovered:         Say("Alert ended"),
		TopicTest:              Say("Test message"),
	}[t]
}

// Notification is an event as the outbox keeps it. It has no place for an item's
// values, so that a config's secrets cannot get into a message.
type Notification struct {
	Topic Topic     `json:"topic"`
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	// Teams are those that it concerns. With none it passes every team filter.
	Teams []string `json:"teams,omitempty"`
	// Asked and Told are other teams that read through its change, and Consumers counts all of those.
	// A delivery keeps only the first few that pass its endpoint's filter.
	Asked     []string `json:"asked,omitempty"`
	Told      []string `json:"told,omitempty"`
	Consumers int      `json:"consumers,omitempty"`
	// People are the users whom it concerns in person.
	People []string `json:"people,omitempty"`
	// Title names what it is about: a change's title, a router's name.
	Title string `json:"title,omitempty"`
	// Detail says what happened, or why.
	Detail Phrase `json:"detail,omitzero"`
	// Path is the page to link to. It defaults to the release's, or else the change's.
	Path string `json:"path,omitempty"`

	ChangeID int64  `json:"change_id,omitempty"`
	Status   Status `json:"status,omitempty"` // the change's
	Revision int64  `json:"revision,omitempty"`
	Tally    Tally  `json:"tally,omitzero"`
	// Items are the first few of those that it is about.
	Items []Ref `json:"items,omitempty"`
}

// DeliveryStatus is how far a delivery has come.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliveryPending DeliveryStatus = "pending"
	DeliverySent    DeliveryStatus = "sent"
	DeliveryFailed  DeliveryStatus = "failed"
)

// Delivery is one notification on its way to one endpoint.
type Delivery struct {
	ID       int64 `json:"id"`
	Endpoint int64 `json:"endpoint"`
	// MessageID is the same on every attempt and redelivery, so that receivers can drop repeats.
	MessageID string `json:"message_id"`
	Topic     Topic  `json:"event"`
	Title     string `json:"title"`
	// Recipient is the address that an e-mail goes to.
	Recipient string         `json:"recipient,omitempty"`
	Status    DeliveryStatus `json:"status"`
	Attempts  int            `json:"attempts"`
	// Error says why the last attempt failed.
	Error       string    `json:"error,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	AttemptedAt time.Time `json:"attempted_at,omitzero"`
	RetryAt     time.Time `json:"retry_at,omitzero"`
}
