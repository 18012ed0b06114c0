//go:build record

package upgrade_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestRecordSQLite(t *testing.T) {
	db := testkit.SQLite(t)
	record(t, db, "sqlite")
	assert.NoError(t, db.SQL.Close())
	file := assert.Must(os.ReadFile(strings.TrimPrefix(db.URL, "sqlite:")))(t)
	writeFixture(t, file, "sqlite", "featreg.db")
}

func TestRecordMySQL(t *testing.T) {
	db := siteMySQL(t).Database
	for _, name := range []string{"featuredb.sql", "register.sql"} {
		db.Exec(t, string(assert.Must(os.ReadFile(filepath.Join("..", "testkit", "legacy", name)))(t)))
	}
	db.Exec(t, `SET time_zone = '+08:00';
		ALTER TABLE t_feature_config ADD online_at timestamp NULL DEFAULT NULL;
		UPDATE t_feature_config SET online_at = '2021-03-02 03:30:00' WHERE feature_id IN (100001, 200001)`)
	record(t, db, "mysql")

	backup := filepath.Join(t.TempDir(), "backup.db")
	featreg(t, "", "backup", backup, "--db="+db.URL)
	writeFixture(t, assert.Must(os.ReadFile(backup))(t), "mysql", "backup.db")

	port := assert.Must(url.Parse(db.URL))(t).Port()
	dump := assert.Must(exec.Command("mariadb-dump", "--no-defaults", "--host=127.0.0.1", "--port="+port, "--user=root",
		"--single-transaction", "--hex-blob", "--default-character-set=utf8mb4", "--skip-comments",
		"--skip-add-drop-table", "--skip-add-locks", "--skip-disable-keys", db.Schema).Output())(t)
	_, dump, _ = bytes.Cut(dump, []byte("\n")) // the first line is a command of MariaDB's own client
	writeFixture(t, dump, "mysql", "dump.sql")
}

func TestRecordNode(t *testing.T) {
	dir := t.TempDir()
	kafka := kafkaWith(t,
		`{"key": "u_42", "value": {"clk7": 17, "ctr": 0.250, "bid": 127525757991925097, "city": "北京🙂"}}`,
		`{"key": "u_43", "value": {"z": null, "a": [1.10, -2e3, {"deep": true}], "huge": 18446744073709551616}}`,
		`{"key": "deleted", "value": {}}`)
	// A restart moves the first writes into Pebble's tables. The later ones are only in its log.
	process, _ := startNode(t, dir, kafka)
	assert.Equal(t, process.Stop(), 0)
	process, node := startNode(t, dir, kafka)
	node.post("/features", `{"key": "用户/7 ", "value": {"written": "over HTTP"}}`)
	node.do(http.MethodDelete, "/features/deleted", "")

	answers := nodeRecording{}
	for _, key := range []string{"u_42", "u_43", "用户/7 ", "deleted"} {
		status, answer := node.send(http.MethodGet, "/features/"+url.PathEscape(key), "")
		answers[key] = fmt.Sprint(status, " ", string(answer))
	}
	assert.Equal(t, process.Stop(), 0)
	assert.NoError(t, os.CopyFS(fixture("node", "store"), os.DirFS(dir)))
	writeJSON(t, answers, "node", "recording.json")
}

// featreg runs a command that must succeed, and returns what it printed.
func featreg(t *testing.T, input string, args ...string) string {
	t.Helper()
	cmd := testkit.Command(t, args...)
	cmd.Stdin = strings.NewReader(input)
	outcome := testkit.Run(t, cmd)
	assert.True(t, outcome.Code == 0, "%v: %+v", args, outcome)
	return strings.TrimSpace(outcome.Stdout)
}

func writeFixture(t *testing.T, data []byte, path ...string) {
	t.Helper()
	assert.NoError(t, os.MkdirAll(filepath.Dir(fixture(path...)), 0o755))
	assert.NoError(t, os.WriteFile(fixture(path...), data, 0o644))
}

func writeJSON(t *testing.T, value any, path ...string) {
	t.Helper()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	assert.NoError(t, encoder.Encode(value))
	writeFixture(t, text.Bytes(), path...)
}

// record has the binary fill a database, and writes what it then answers into a folder of the fixtures.
func record(t *testing.T, db *testkit.Database, folder string) {
	s := &story{t: t, db: db, recording: recording{Tokens: map[string]string{}, Changes: map[string]int64{}}}
	s.addUsers()
	s.serve()
	s.tell()
	s.recordCacheFile(folder)
	assert.Equal(t, s.server.Stop(), 0)

	s.serve() // a fresh process can answer only from what was stored
	s.recordAnswers()
	for _, format := range []string{"yaml", "json", "csv", "xlsx"} {
		writeFixture(t, s.as("admin").get("/export?format="+format), folder, "export."+format)
	}
	assert.Equal(t, s.server.Stop(), 0)
	s.Anchor = regexp.MustCompile(`Anchor: (\S+)`).FindStringSubmatch(featreg(t, "", "verify", "--db="+db.URL))[1]
	writeJSON(t, s.recording, folder, "recording.json")
}

func (s *story) recordCacheFile(folder string) {
	file := filepath.Join(s.t.TempDir(), "catalog.json")
	router := testkit.Start(s.t, "router", "--listen=127.0.0.1:0", "--name=cached", "--clients="+s.t.TempDir(),
		"--catalog-file="+file, "--url="+s.server.URL, "--token="+s.Tokens["router"])
	testkit.Eventually(s.t, func() error { return assert.ErrorOf(os.Stat(file)) })
	assert.Equal(s.t, router.Stop(), 0)
	writeFixture(s.t, assert.Must(os.ReadFile(file))(s.t), folder, "follower-cache.json")
}

func (s *story) recordAnswers() {
	admin := s.as("admin")
	router := s.as("router")
	paths := []string{
		"/datasources", "/features", "/registrations", "/features?revision=2", "/changes", "/releases", "/drift",
		"/datasources/12/versions", "/features/100231/versions", "/registrations/500231/versions",
		"/users", "/teams", "/tokens", "/map-funcs", "/freezes", "/rollouts", "/fleet", "/nodes",
		"/endpoints", "/endpoints/1/deliveries", "/features/100231/usage",
	}
	type list struct{ Items []answerFields }
	for _, change := range decode[list](s.t, admin.get("/changes")).Items {
		paths = append(paths, changePath(change.ID), changePath(change.ID)+"/conversation")
	}
	for _, release := range decode[list](s.t, admin.get("/releases")).Items {
		paths = append(paths, fmt.Sprint("/releases/", release.Revision))
	}
	s.Answers = map[string]json.RawMessage{}
	for _, path := range paths {
		s.Answers[path] = admin.get(path)
	}
	s.Audit = decode[struct{ Items []json.RawMessage }](s.t, admin.get("/audit?limit=1000")).Items
	s.Snapshot = string(router.get("/feed/snapshot"))
	s.CanarySnapshot = string(router.get("/feed/snapshot?" + canaryRouter))
	s.Delta = router.get("/feed/watch?after=" + s.OldCursor)
	s.At = time.Now().UTC()
}
