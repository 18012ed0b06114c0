package cli_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// Each step works on what those before it have left.
func TestTheCommandsThatAdministerARegistry(t *testing.T) {
	s, owner, reviewer := withClicks(t)
	admin := callerOf(t, s, s.Admin)
	ctx := t.Context()
	const password = "a-long-enough-one\n"
	const orders = `{"name": "orders", "source_id": 12, "feature_config": {"field": "ord"}}`
	draft := models.Proposal{Title: "Two", Draft: true, Ops: []models.Op{
		site.Put(models.Feature, 7, orders), site.Put(models.Feature, 100231, `{"tags": ["hot"]}`),
	}}
	assert.Must(s.Propose(ctx, s.Owner, draft))(t)
	router := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "gone-1"}}
	assert.NoError(t, s.ReportRouter(ctx, s.Router, models.RouterReport{RouterStatus: router}))
	assert.NoError(t, s.TakeReports(ctx, [][]byte{[]byte(`{"batch_id": 1, "records_ingested": 3, "duration_ms": 20,
		"load_id": "monday", "distributions": {"count": {"bounds": [1], "counts": [2, 1]}}}`)}))
	hook := string(assert.Must(wire.Request(receiver.New(t).Endpoint("hook")))(t))
	startSending := func() { receiver.Notify(t, s.Services, notify.Config{}) }

	for _, step := range []struct {
		before      func()
		who         caller
		args, stdin string
		code        int
		says        string
	}{
		{who: admin, args: "endpoint save", stdin: hook, says: "Saved endpoint 1, hook."},
		{who: admin, args: "endpoint save 1", stdin: `{"name": "chat"}`, says: "Saved endpoint 1, chat."},
		{who: admin, args: "endpoint save 1", stdin: `{"nmae": "x"}`, code: 1, says: "nmae"},
		{who: owner, args: "amend 2 --drop feature:orders", says: "0 to add, 1 to change"},
		{who: owner, args: "submit 2", says: "Change 2 is in review"},
		{who: admin, args: "endpoint deliveries 1 --status pending", says: "1 pending 0"},
		{who: admin, args: "endpoint skip 1 1", says: "1 failed 0"},
		{who: admin, args: "endpoint redeliver 1 1", says: "pending 0"},
		{who: admin, args: "endpoint list", says: "1 chat webhook no 1"},
		{before: startSending, who: admin, args: "endpoint test 1", says: "3 sent 1"},
		{who: admin, args: "endpoint delete 1", says: "Deleted endpoint 1."},
		{who: admin, args: "endpoint", says: "No endpoints."},

		{who: admin, args: "publish 2 --emergency outage", says: "revision 2"},
		{who: reviewer, args: "sign-off 2 -m fine", says: "Release 2 is signed off."},
		{who: reviewer, args: "show release 2", says: "signed off reviewer"},

		{who: owner, args: "forget-router gone-1", code: 1, says: "admin"},
		{who: admin, args: "forget-router gone-1", says: "Forgot the router gone-1."},
		{who: admin, args: "fleet --json", says: `"total":0`},

		{who: admin, args: "people add mei --role viewer --password-stdin", stdin: password, says: "mei no"},
		{who: admin, args: "people set mei --email m@example.com --disabled", says: "yes [viewer] m@example.com"},
		{who: admin, args: "people set mei --no-disabled --password-stdin", stdin: password, says: "mei no no"},
		{who: admin, args: "people set mei --take admin", code: 1, says: "was not given the role admin"},
		{who: admin, args: "people add ci --role owner@ads --service", says: "ci yes no [owner@ads]"},
		{who: admin, args: "people", says: "mei no no [viewer] m@example.com"},
		{who: admin, args: "people issue ci --label nightly --json", says: `"id":4,`},
		{who: admin, args: "people tokens ci", says: "never nightly"},
		{who: admin, args: "people revoke 4", says: "Revoked token 4."},
		{who: admin, args: "people tokens ci", says: "No tokens."},
		{who: owner, args: "people tokens", says: "1 owner"},

		{who: owner, args: "monitor", says: "No alerts."},
		{who: admin, args: "monitor baseline count tuesday", code: 1, says: "tuesday"},
		{who: admin, args: "monitor baseline count monday", says: "are now compared with monday"},
	} {
		if step.before != nil {
			step.before()
		}
		command := step.who.command(strings.Fields(step.args)...)
		command.Stdin = strings.NewReader(step.stdin)
		outcome := testkit.Run(t, command)
		if outcome.Code != step.code {
			t.Errorf("%q exited with %d, want %d", step.args, outcome.Code, step.code)
		}
		answer{Outcome: outcome, t: t}.says(step.says)
	}
}
