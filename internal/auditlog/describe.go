package auditlog

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
)

// Line is one line of an entry's detail: words, or else code.
type Line struct {
	Words models.Message
	Code  string
}

func words(messages ...models.Message) []Line {
	var lines []Line
	for _, message := range messages {
		if !message.IsZero() {
			lines = append(lines, Line{Words: message})
		}
	}
	return lines
}

// Describe puts an entry's detail into words, whichever version of featreg wrote it.
func Describe(entry models.AuditEntry) []Line {
	if entry.Detail == "" {
		return nil
	}
	if event, isChange := strings.CutPrefix(entry.Action, "change."); isChange {
		return describeEvent(models.EventType(event), entry.Detail)
	}
	switch entry.Action {
	case "release.adoption", "release.columns":
		return words(i18n.Title(entry.Detail))
	case "token.added", "token.revoked", "endpoint.deleted":
		return words(models.Verbatim(entry.Detail))
	case "session.refused", "audit.repaired":
		return words(i18n.Recall(entry.Detail))
	case "hold.resumed":
		return words(models.Say("On hold since %s", describeTime(strings.TrimPrefix(entry.Detail, "held since "))))
	case "user.group_roles_set":
		return describeGroupRoles(entry.Detail)
	case "user.added", "user.updated", "team.saved", "map_func.saved", "freeze.added", "freeze.deleted",
		"endpoint.added", "endpoint.updated", "endpoint.gone", "endpoint.dropped":
		return describeFields(asFields(entry.Detail))
	}
	return []Line{{Code: entry.Detail}}
}

// describeEvent reads "v2 The title", and the comment on the lines below it.
func describeEvent(event models.EventType, detail string) []Line {
	heading, comment, _ := strings.Cut(detail, "\n")
	version, title, _ := strings.Cut(strings.TrimPrefix(heading, "v"), " ")
	change := models.Say("version %s", version)
	if title != "" {
		change = models.Say("%s · %s", i18n.Title(title), change)
	}
	return words(change, Comment(event, comment))
}

// Comment returns the comment of an event in a change's conversation. Some are featreg's own, and so can be
// translated.
func Comment(event models.EventType, comment string) models.Message {
	switch event {
	case models.EventScheduled:
		return describeTime(comment)
	case models.EventCanaryAborted, models.EventSuspended, models.EventDelayed:
		return i18n.Recall(comment)
	}
	return models.Verbatim(comment)
}

var (
	groupRoles  = regexp.MustCompile(`(?s)^\[([^]]*)] from (.*?)(?:, because (.*))?$`)
	unconfirmed = regexp.MustCompile(`^the provider has not confirmed \[([^]]*)] since (\S+)$`)
)

func describeGroupRoles(detail string) []Line {
	parts := groupRoles.FindStringSubmatch(detail)
	if parts == nil {
		return []Line{{Code: detail}}
	}
	why := i18n.Recall(parts[3])
	if lapsed := unconfirmed.FindStringSubmatch(parts[3]); lapsed != nil {
		since := describeTime(lapsed[2])
		why = models.Say("the provider has not confirmed %s since %s", describeRoles(lapsed[1]), since)
	}
	roles := models.Say("%s: %s", models.Say("Roles"), describeRoles(parts[1]))
	return append(words(roles, why), Line{Code: parts[2]})
}

func describeRoles(list string) models.Message {
	var roles []models.Message
	for grant := range strings.FieldsSeq(list) {
		roles = append(roles, models.Grant(grant).Label())
	}
	return join(roles)
}

// The details of the first release, which gave a record's state after the edit.
var (
	firstUser   = regexp.MustCompile(`^roles \[([^]]*)], service (\w+), disabled (\w+)$`)
	firstPolicy = regexp.MustCompile(`^\{Approvals:(\d+) RiskyApprovals:(\d+) LiveRead:(\w+)}$`)
	firstFreeze = regexp.MustCompile(`(?s)^(\S+Z) to (\S+Z), (?:once|(\w+)), (?:all teams|([^:]*)): (.*)$`)
)

// asFields rewrites a detail of the first release as [Fields] would have written it. It leaves any other as it is.
func asFields(detail string) string {
	if parts := firstUser.FindStringSubmatch(detail); parts != nil {
		roles, _ := json.Marshal(strings.Fields(parts[1])) // text always encodes
		flags := Fields(map[string]bool{"service": parts[2] == "true", "disabled": parts[3] == "true"})
		return strings.TrimSpace("roles: " + string(roles) + "\n" + flags)
	}
	if firstPolicy.MatchString(detail) {
		const fields = "policy.approvals: $1\npolicy.risky_approvals: $2\npolicy.require_live_read: $3"
		return firstPolicy.ReplaceAllString(detail, fields)
	}
	if parts := firstFreeze.FindStringSubmatch(detail); parts != nil {
		return Fields(map[string]string{
			"from": parts[1], "until": parts[2], "repeat": parts[3], "team": parts[4], "reason": parts[5],
		})
	}
	var endpoint models.Endpoint
	if err := json.Unmarshal([]byte(detail), &endpoint); err == nil {
		endpoint.Secret = "" // it is only a mask
		return Fields(endpoint)
	}
	return detail
}
