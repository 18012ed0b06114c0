package upgrade_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/featreg/featreg/internal/testkit"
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

// caller speaks plain HTTP, so that what it sees does not depend on today's client.
type caller struct {
	t           *testing.T
	root, token string
}

// send takes headers as names and values in turn.
func (c caller) send(method, path, body string, headers ...string) (status int, answer []byte) {
	c.t.Helper()
	request := assert.Must(http.NewRequestWithContext(c.t.Context(), method, c.root+path, strings.NewReader(body)))(c.t)
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	assert.NoError(c.t, err)
	defer response.Body.Close()
	return response.StatusCode, assert.Must(io.ReadAll(response.Body))(c.t)
}

// do is send for a request that must succeed.
func (c caller) do(method, path, body string, headers ...string) []byte {
	c.t.Helper()
	status, answer := c.send(method, path, body, headers...)
	assert.True(c.t, status < http.StatusMultipleChoices, "%s %s answered %d: %s", method, path, status, answer)
	return answer
}

func (c caller) get(path string) []byte {
	c.t.Helper()
	return c.do(http.MethodGet, path, "")
}

func (c caller) post(path, body string) []byte {
	c.t.Helper()
	return c.do(http.MethodPost, path, body)
}

// await asks again until the answer holds a text.
func (c caller) await(path, text string) {
	c.t.Helper()
	testkit.Eventually(c.t, func() error {
		if _, answer := c.send(http.MethodGet, path, ""); !strings.Contains(string(answer), text) {
			return fmt.Errorf("%s lacks %s: %s", path, text, answer)
		}
		return nil
	})
}

// answerFields are the few that the tests act on.
type answerFields struct {
	ID        int64  `json:"id"`
	Version   int    `json:"version"`
	Revision  int64  `json:"revision"`
	Cursor    string `json:"cursor"`
	NextStage int64  `json:"next_stage"`
}

func fieldsOf(t *testing.T, answer []byte) answerFields {
	t.Helper()
	return decode[answerFields](t, answer)
}

func changePath(id int64) string { return "/changes/" + strconv.FormatInt(id, 10) }

// siteMySQL starts a server whose time zone is not UTC, as at the sites that use featreg.
func siteMySQL(t *testing.T) *testkit.MySQLServer {
	t.Helper()
	server := testkit.OwnMySQL(t)
	server.Exec(t, "SET GLOBAL time_zone = '+08:00'")
	return server
}

const nodeTopic = "user-feature-updates"

// kafkaWith starts a cluster whose one partition holds some messages, and returns the node's flag for it.
// It speaks Kafka 2.7, which gives topics no ids, so to a node each such cluster has the same topic.
func kafkaWith(t *testing.T, messages ...string) string {
	t.Helper()
	cluster := assert.Must(kfake.NewCluster(
		kfake.NumBrokers(1), kfake.SeedTopics(1, nodeTopic), kfake.MaxVersions(kversion.V2_7_0()),
	))(t)
	t.Cleanup(cluster.Close)
	address := cluster.ListenAddrs()[0]
	producer := assert.Must(kgo.NewClient(kgo.SeedBrokers(address), kgo.DefaultProduceTopic(nodeTopic)))(t)
	defer producer.Close()
	for _, message := range messages {
		assert.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(message)).FirstErr())
	}
	return "--kafka-brokers=" + address
}

// startNode runs the binary as a node, and waits until it has caught up with Kafka.
func startNode(t *testing.T, dir, kafkaFlag string) (*testkit.Process, caller) {
	t.Helper()
	process := testkit.Start(t, "node", "--listen=127.0.0.1:0", "--name=node-1", "--data="+dir, kafkaFlag)
	node := caller{t: t, root: process.URL}
	node.await("/status", `"ready":true`)
	return process, node
}
