package demo

import (
	"embed"
	"encoding/json"
	"fmt"
	"time"

	"github.com/featreg/featreg/models"
)

// episode is one change, and what became of it.
type episode struct {
	ago    time.Duration
	author string
	title  string
	reason string
	// Its content is the operations in changes/FILE.json, or the undoing of a release.
	file    string
	reverts int64
	// verdict is the reviewer's comment, and outcome how far the change got.
	verdict string
	outcome models.Status
}

const day = 24 * time.Hour

func episodes() []episode {
	return []episode{
		{
			ago: 84 * day, author: Owner, file: "user-profile", outcome: models.Published,
			title:   "Register the user profile features",
			reason:  "The first features of the home feed's ranking model.",
			verdict: "The prefixes match what the profile job writes.",
		},
		{
			ago: 70 * day, author: pipelineAccount, file: "items", outcome: models.Published,
			title:  "Register item statistics and embeddings",
			reason: "Applied from the feed team's repository.",
		},
		{
			ago: 51 * day, author: Owner, file: "rides", outcome: models.Published,
			title:   "新增行程特征",
			reason:  "司机与乘客近 7 天、30 天的有效行程。",
			verdict: "已核对 WTable 列名，通过。",
		},
		{
			ago: 37 * day, author: Owner, file: "persona", outcome: models.Published,
			title:   "Read persona tags for ad targeting",
			verdict: "The prefix on 500031 looks doubled. Please check it after the launch.",
		},
		{
			ago: 23 * day, author: Owner, file: "cross-city", outcome: models.Published,
			title:  "Add cross-city interest",
			reason: "Scores are keyed by device and departure city, so the calling app fills them itself.",
		},
		{
			ago: 9 * day, author: Owner, file: "new-prefix", outcome: models.Published,
			title:  "Move order counts to the new key prefix",
			reason: "The profile job writes user: keys from tonight.",
		},
		{
			ago: 8 * day, author: Owner, reverts: 6, outcome: models.Published,
			verdict: "The job's roll-out slipped, so the new keys are empty.",
		},
		{
			ago: 3 * day, author: pipelineAccount, file: "retire-ctr", outcome: models.Rejected,
			title:   "Delete the one-day click-through rate",
			verdict: "The cold-start model still reads it.",
		},
		{
			ago: 26 * time.Hour, author: pipelineAccount, file: "risk", outcome: models.Published,
			title: "Register cancellation rates for risk control",
		},
		{
			ago: 2 * time.Hour, author: Owner, file: "session", outcome: models.InReview,
			title: "Add session dwell time, and key favourites by device",
			reason: "Ranking v7 needs dwell time. " +
				"Favourites move to the device id so that signed-out users get them too.",
		},
	}
}

//go:embed changes
var changes embed.FS

// readOps reads the operations in changes/NAME.json.
func readOps(name string) ([]models.Op, error) {
	path := "changes/" + name + ".json"
	data, err := changes.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var ops []models.Op
	if err := json.Unmarshal(data, &ops); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return ops, nil
}
