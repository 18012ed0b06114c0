package store

import "github.com/featreg/featreg/models"

// Consent names the teams that read through what a change alters. It is fixed when a version enters review.
type Consent struct {
	// Fixed is not set in a draft, nor in a change that entered review before featreg asked for consent.
	Fixed bool `json:"fixed,omitempty"`
	// Incident is set if the change adopts drift, or reverts a release of the last day.
	Incident models.Exemption `json:"incident,omitempty"`
	// Consumers are sorted by team. Some may be the change's own teams, which a later stage may no longer edit.
	Consumers []Consumer `json:"consumers,omitempty"`
}

// Consumer is a team that reads through a change.
type Consumer struct {
	Team string `json:"team"`
	// OnlyTold is empty for a team that is asked.
	OnlyTold models.Exemption `json:"only_told,omitempty"`
}
