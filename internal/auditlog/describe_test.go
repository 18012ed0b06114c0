package auditlog_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func describe(action, detail string) string {
	var lines []string
	for _, line := range auditlog.Describe(models.AuditEntry{Action: action, Detail: detail}) {
		lines = append(lines, line.Words.String()+line.Code)
	}
	return strings.Join(lines, "; ")
}

func TestAnEditSaysWhatChangedAndKeepsUsersTextAsText(t *testing.T) {
	before := models.User{Name: "ann", Roles: []models.Grant{"viewer"}, Email: "ann@example.com"}
	after := models.User{Name: "ann", Roles: []models.Grant{"viewer"}, Disabled: true, DisplayName: "<a> → b\nroles: 1"}
	detail := auditlog.Changes(before, after)
	assert.Len(t, strings.Split(detail, "\n"), 3)
	assert.Equal(t, describe("user.updated", detail),
		"Disabled: no → yes; Display name: (none) → <a> → b\nroles: 1; Email: ann@example.com → (none)")
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	after := models.Team{Policy: models.Policy{Approvals: 10, IDRange: models.IDRange{First: 1, Last: 1<<53 + 1}}}
	assert.Equal(t, describe("team.saved", auditlog.Changes(models.Team{}, after)), "Approvals needed: 0 → 10; "+
		"First id for new items: (none) → 1; Last id for new items: (none) → 9007199254740993")
}

func TestTheFirstReleasesEntriesReadAsWords(t *testing.T) {
	for _, c := range []struct{ action, detail, want string }{{
		action: "user.updated",
		detail: "roles [owner@ads viewer], service false, disabled true",
		want:   "Roles: owner@ads, viewer; Disabled: yes",
	}, {
		action: "team.saved",
		detail: "{Approvals:1 RiskyApprovals:2 LiveRead:false}",
		want:   "Approvals needed: 1; Approvals if risky: 2; Needs a live read: no",
	}, {
		action: "freeze.added",
		detail: "2030-01-31T09:00:00Z to 2030-01-31T10:00:00Z, daily, all teams: Rush: hour",
		want:   "Starts: 2030-01-31 09:00 UTC; Reason: Rush: hour; Repeat: Every day; Until: 2030-01-31 10:00 UTC",
	}, {
		action: "endpoint.added",
		detail: `{"id":1,"name":"Bot","channel":"wecom","secret":"******","events":["drift.found"]}`,
		want:   "Channel: WeCom; Events: Drift found; Name: Bot",
	}, {
		action: "user.group_roles_set",
		detail: "[] from ldap:7, because the provider has not confirmed [owner] since 2030-01-31T09:00:00Z",
		want:   "Roles: (none); the provider has not confirmed owner since 2030-01-31 09:00 UTC; ldap:7",
	}, {
		action: "change.scheduled",
		detail: "v2 Add clicks\n2030-01-31T09:00:00Z",
		want:   "Add clicks · version 2; 2030-01-31 09:00 UTC",
	}} {
		assert.Equal(t, describe(c.action, c.detail), c.want)
	}
}
