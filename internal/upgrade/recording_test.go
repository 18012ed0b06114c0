package upgrade_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// What all the registries among the fixtures have in common.
const (
	ownerPassword  = "example-only 口令 of the owner"
	sourcePassword = "example-only-9Zk4"
	webhookSecret  = "whsec_ZXhhbXBsZS1vbmx5LXdlYmhvb2stc2VjcmV0LTAwMDE="
	idempotencyKey = "add-conversions"
	// repeatedProposal was sent with idempotencyKey.
	repeatedProposal = `{"title": "Add conversions", "ops": [{"op": "put", "kind": "feature", "id": 100240,
		"value": {"team": "ads", "source_id": 12, "feature_config": {"field": "cvr"}}}]}`
	// canaryRouter is the query by which the canary's one router names itself to the feed.
	canaryRouter = "router=east-1&label=tier%3Dcanary"
)

// recording is what a released binary said about a registry just before it was stopped.
type recording struct {
	At time.Time `json:"at"`
	// Tokens are by user. Session is the cookie of the owner's browser.
	Tokens  map[string]string `json:"tokens"`
	Session string            `json:"session"`
	// Changes are ids, by the part that each plays.
	Changes map[string]int64 `json:"changes"`
	// Anchor is the end of the audit log, as `featreg verify` printed it.
	Anchor string `json:"anchor"`
	// Snapshot and CanarySnapshot are the feed's, byte for byte. OldCursor is from some releases earlier.
	Snapshot       string `json:"snapshot"`
	CanarySnapshot string `json:"canary_snapshot"`
	OldCursor      string `json:"old_cursor"`
	// Delta is what the feed sent to a router at OldCursor.
	Delta json.RawMessage `json:"delta"`
	// Audit is the whole log, newest first.
	Audit []json.RawMessage `json:"audit"`
	// Answers are an admin's, by path.
	Answers map[string]json.RawMessage `json:"answers"`
}

// nodeRecording is what a released node answered, by key, with the status: `200 {"a":1}`.
type nodeRecording map[string]string

func fixture(path ...string) string {
	return filepath.Join("testdata", "v1", filepath.Join(path...))
}

func readFixture(t *testing.T, path ...string) []byte {
	t.Helper()
	return assert.Must(os.ReadFile(fixture(path...)))(t)
}

func decode[T any](t *testing.T, text []byte) T {
	t.Helper()
	var value T
	assert.NoError(t, json.Unmarshal(text, &value))
	return value
}
