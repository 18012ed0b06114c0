//go:build record

package upgrade_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/receiver"
)

// story uses a registry as a site would, until it holds one of everything.
type story struct {
	recording
	t      *testing.T
	db     *testkit.Database
	server *testkit.Process
}

func (s *story) addUsers() {
	db := "--db=" + s.db.URL
	featreg(s.t, ownerPassword, "user", "add", "owner", "--role=owner", "--password-stdin", db)
	featreg(s.t, "example-only admin", "user", "add", "admin", "--role=admin", "--password-stdin", db)
	featreg(s.t, "", "user", "add", "viewer", "--role=viewer", db)
	featreg(s.t, "", "user", "add", "reviewer", "--role=reviewer", db)
	featreg(s.t, "", "user", "add", "risk-reviewer", "--role=reviewer@risk", db)
	featreg(s.t, "", "user", "add", "leaver", "--role=owner@ads", db)
	featreg(s.t, "", "user", "add", "router", "--role=router", "--service", db)
	for _, name := range []string{"owner", "admin", "viewer", "reviewer", "risk-reviewer", "leaver", "router"} {
		s.Tokens[name] = featreg(s.t, "", "token", "add", name, db)
	}
}

func (s *story) serve() {
	s.server = testkit.Start(s.t, "serve", "--listen=127.0.0.1:0", "--reload-interval=24h", "--db="+s.db.URL)
}

func (s *story) as(user string) caller {
	return caller{t: s.t, root: s.server.URL + "/api/v1", token: s.Tokens[user]}
}

func (s *story) tell() {
	s.administer()
	s.publishHistory()
	s.leaveChangesOpen()
	s.startTimedWork()

	now := time.Now().UTC().Format(time.RFC3339)
	s.as("admin").post("/freezes",
		`{"reason": "年终封网", "team": "billing", "from": "`+now+`", "until": "2200-01-01T00:00:00Z"}`)
	browser := pages.Visit(s.t, s.server.URL)
	browser.Post("/signin", "name", "owner", "password", ownerPassword).Is(http.StatusOK)
	for _, cookie := range browser.Client.Jar.Cookies(assert.Must(url.Parse(s.server.URL))(s.t)) {
		if cookie.Name == "featreg_session" {
			s.Session = cookie.Value
		}
	}
}

func (s *story) administer() {
	admin := s.as("admin")
	admin.do(http.MethodPut, "/teams/ads", `{"description": "广告", "policy": {"approvals": 1, "risky_approvals": 1}}`)
	admin.do(http.MethodPut, "/teams/risk", `{"policy": {"approvals": 2, "risky_approvals": 3}}`)
	admin.do(http.MethodPut, "/teams/billing", `{"policy": {"approvals": 1, "risky_approvals": 2}}`)
	admin.do(http.MethodPatch, "/users/leaver",
		`{"disabled": true, "display_name": "离职", "email": "leaver@example.com"}`)
	admin.post("/map-funcs", `{"name": "old_bucket", "description": "Replaced by double", "retired": true}`)
}

// propose opens a change as the owner, and returns its path. part is what the tests call it.
func (s *story) propose(part, ops string) string {
	answer := s.as("owner").post("/changes", fmt.Sprintf(`{"title": %q, "ops": [%s]}`, "变更: "+part, ops))
	s.Changes[part] = fieldsOf(s.t, answer).ID
	return changePath(s.Changes[part])
}

func (s *story) approved(change string) string {
	s.as("reviewer").post(change+"/approve", `{"version": 1, "comment": "看过了 <b>&</b>"}`)
	return change
}

func (s *story) publish(change string) int64 {
	return fieldsOf(s.t, s.as("owner").post(s.approved(change)+"/publish", "")).Revision
}

func put(kind string, id int64, value string) string {
	return fmt.Sprintf(`{"op": "put", "kind": %q, "id": %d, "value": %s}`, kind, id, value)
}

func feature(id int64, team, field string) string {
	value := fmt.Sprintf(`{"team": %q, "source_id": 12, "feature_config": {"field": %q}}`, team, field)
	return put("feature", id, value)
}

func registration(id, featureID int64) string {
	return put("registration", id, fmt.Sprintf(`{"team": "ads", "feature_id": %d, "register_type": 0, "key_type": 1,
		"key_prefix": "u_", "key_suffix": "", "map_func": "double", "register_config": {}}`, featureID))
}

func (s *story) publishHistory() {
	owner := s.as("owner")
	admin := s.as("admin")
	hook := receiver.New(s.t)
	endpoint := func(address string, disabled bool) string {
		return fmt.Sprintf(`{"name": "Deploy bot", "channel": "webhook", "language": "zh", "url": %q, "secret": %q,
			"events": ["release.published"], "disabled": %t}`, address, webhookSecret, disabled)
	}
	admin.post("/endpoints", endpoint(hook.URL, false))

	source := put("datasource", 12, `{"name": "profile", "team": "ads", "source_type": 3, "source_config":
		{"clientId": "ads-profile", "bid": 127525757991925097, "ratio": 1.50, "password": "`+sourcePassword+`"}}`)
	s.publish(s.propose("published", source+","+feature(100231, "ads", "clk7")+","+registration(500231, 100231)+
		","+feature(100232, "ads", "retired")))
	s.OldCursor = fieldsOf(s.t, s.as("router").get("/feed/snapshot")).Cursor
	admin.await("/endpoints/1/deliveries", `"status":"sent"`)
	hook.Answer(http.StatusServiceUnavailable, "down")

	s.publish(s.propose("metadata", put("feature", 100231,
		`{"name": "clicks_7d", "description": "近7天点击 🙂 <&> \u2028", "owner": "owner", "tags": ["ctr", "user"]}`)))
	wrongKey := put("registration", 500231, `{"key_prefix": " U_", "key_suffix": null}`)
	mistake := s.publish(s.propose("reverted", wrongKey))
	s.publish(changePath(fieldsOf(s.t, owner.post(fmt.Sprintf("/releases/%d/revert", mistake), "")).ID))

	// An endpoint that is off keeps its queue, and nobody who opens the fixture dials it.
	admin.await("/endpoints/1/deliveries", "503")
	admin.do(http.MethodPut, "/endpoints/1", endpoint("https://hooks.invalid/featreg", true))

	emergency := s.propose("emergency", `{"op": "delete", "kind": "feature", "id": 100232}`)
	admin.post(emergency+"/publish", `{"emergency": true, "reason": "It overloads the store"}`)

	s.db.Exec(s.t, "UPDATE t_feature_register SET key_suffix = '_v2' WHERE register_id = 500231")
	s.as("viewer").get("/drift")
	s.publish(changePath(fieldsOf(s.t, owner.post("/drift/adopt", "")).ID))
}

func (s *story) leaveChangesOpen() {
	owner := s.as("owner")
	reviewer := s.as("reviewer")
	draft := owner.post("/changes", `{"title": "A draft", "draft": true, "ops": [`+feature(100233, "ads", "draft")+`]}`)
	s.Changes["draft"] = fieldsOf(s.t, draft).ID
	repeated := owner.do(http.MethodPost, "/changes", repeatedProposal, "Idempotency-Key", idempotencyKey)
	s.Changes["repeated"] = fieldsOf(s.t, repeated).ID

	edited := s.propose("edited", feature(100234, "ads", "first"))
	reviewer.post(edited+"/comment", `{"comment": "Is that the right field?"}`)
	owner.do(http.MethodPut, edited, `{"version": 1, "title": "Edited", "ops": [`+feature(100234, "ads", "second")+`]}`)

	s.approved(s.propose("half approved", feature(100235, "risk", "score")))
	s.approved(s.propose("approved", put("datasource", 12, `{"source_config":
		{"clientId": "ads-profile", "bid": 127525757991925097, "timeout": 50, "password": "********"}}`)))
	reviewer.post(s.propose("rejected", feature(100236, "ads", "no"))+"/reject", `{"version": 1, "comment": "不需要"}`)
	owner.post(s.propose("withdrawn", feature(100237, "ads", "oops"))+"/withdraw", `{"comment": "By mistake"}`)
}

func (s *story) startTimedWork() {
	owner := s.as("owner")
	router := s.as("router")
	staged := s.approved(s.propose("staged", feature(100238, "ads", "staged")+","+registration(500238, 100238)))
	owner.post(staged+"/publish", `{"staged": true}`)
	s.Changes["waiting stage"] = fieldsOf(s.t, owner.get(staged+"/rollout")).NextStage

	at := time.Now().AddDate(0, 0, 30).UTC().Format(time.RFC3339)
	owner.post(s.approved(s.propose("scheduled", feature(100239, "ads", "later")))+"/schedule", `{"at": "`+at+`"}`)

	report := func(name, tier, cursor, counts string) {
		router.post("/feed/report", fmt.Sprintf(`{"name": %q, "labels": {"tier": %q}, "version": "2.4.0", "cursor": %q,
			"client_files": ["ads-profile.json"] %s}`, name, tier, cursor, counts))
	}
	current := fieldsOf(s.t, router.get("/feed/snapshot")).Cursor
	report("east-1", "canary", current, "")
	report("west-1", "main", current, `,
		"usage": [{"feature_id": 100231, "reads": 9000, "misses": 40, "errors": 2, "calls": 90, "micros": 81000}],
		"sources": [{"source_id": 12, "reads": 9000, "misses": 40, "errors": 2, "times": {"78": 90}}]`)
	router.post("/nodes/report", `{"name": "node-1", "ready": true, "topic": "`+nodeTopic+`", "lag": 3, "applied": 42,
		"malformed": 1, "missed": 0, "disk_bytes": 4096}`)

	canary := s.approved(s.propose("canary", put("feature", 100231, `{"feature_config": {"field": "clk7_v2"}}`)))
	owner.post(canary+"/canary", `{"labels": {"tier": "canary"}, "promote_after_seconds": 3600}`)
	report("east-1", "canary", fieldsOf(s.t, router.get("/feed/snapshot?"+canaryRouter)).Cursor, "")
	owner.await(canary+"/rollout", `"due_at"`)
}
