package auditlog

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
)

// describeFields reads what [Fields] or [Changes] wrote. A line that it has no words for is shown as it is.
func describeFields(detail string) []Line {
	labels := fieldLabels()
	var lines []Line
	for text := range strings.SplitSeq(detail, "\n") {
		name, rest, _ := strings.Cut(text, ": ")
		label, isKnown := labels[name]
		values, isRead := describeValues(name, rest)
		if isKnown && isRead {
			lines = append(lines, Line{Words: models.Say("%s: %s", label, values)})
		} else {
			lines = append(lines, Line{Code: text})
		}
	}
	return lines
}

// FieldLabel names a field of an account, a team, an endpoint or another audited record, such as "policy.approvals".
// It is zero for a field that it has no words for.
func FieldLabel(field string) models.Message { return fieldLabels()[field] }

// FieldValue puts the value of such a field into words. other is the value that it is compared with.
func FieldValue(field string, value, other models.JSON) models.Message {
	words, _ := describeValues(field, orUnset(string(value), string(other))) // JSON is always read
	return words
}

func fieldLabels() map[string]models.Message {
	return map[string]models.Message{
		"name":                     models.Say("Name"),
		"description":              models.Say("Description"),
		"display_name":             models.Say("Display name"),
		"email":                    models.Say("Email"),
		"roles":                    models.Say("Roles"),
		"service":                  models.Say("Service account"),
		"disabled":                 models.Say("Disabled"),
		"policy.approvals":         models.Say("Approvals needed"),
		"policy.risky_approvals":   models.Say("Approvals if risky"),
		"policy.require_live_read": models.Say("Needs a live read"),
		"policy.only_told":         models.Say("Only told of other teams' changes"),
		"policy.require_replay":    models.Say("Needs a replay"),
		"policy.id_range.last":     models.Say("Last id for new items"),
		"policy.id_range.first":    models.Say("First id for new items"),
		"retired":                  models.Say("Retired"),
		"reason":                   models.Say("Reason"),
		"team":                     models.Say("Team"),
		"teams":                    models.Say("Teams"),
		"from":                     models.Say("Starts"),
		"until":                    models.Say("Until"),
		"repeat":                   models.Say("Repeat"),
		"time_zone":                models.Say("Time zone"),
		"channel":                  models.Say("Channel"),
		"url":                      models.Verbatim("URL"),
		"language":                 models.Say("Language"),
		"events":                   models.Say("Events"),
		"secret":                   models.Say("Signing secret"),
		"replaced":                 models.Say("Replaced, and not shown here"),
		"notifications":            models.Say("Notifications"),
		"mail.from":                models.Say("Sender"),
		"mail.to":                  models.Say("Recipients"),
		"mail.username":            models.Say("Mail account"),
		"mail.personal":            models.Say("Also writes to the people concerned"),
	}
}

// describeValues reads one value in JSON, or two with an arrow between them.
func describeValues(field, text string) (words models.Message, isRead bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return words, false
	}
	words = describeValue(field, value)
	rest := text[decoder.InputOffset():]
	if after, isChange := strings.CutPrefix(rest, arrow); isChange {
		now, isRead := describeValues(field, after)
		return models.Say("%s → %s", words, now), isRead
	}
	return words, rest == ""
}

func describeValue(field string, value any) models.Message {
	switch value := value.(type) {
	case nil:
		return models.Say("(none)")
	case bool:
		if value {
			return models.Say("yes")
		}
		return models.Say("no")
	case string:
		return describeText(field, value)
	case []any:
		var list []models.Message
		for _, element := range value {
			list = append(list, describeValue(field, element))
		}
		return join(list)
	}
	return models.Verbatim(fmt.Sprint(value))
}

func describeText(field, text string) models.Message {
	var words models.Message
	switch field {
	case "roles":
		words = models.Grant(text).Label()
	case "channel":
		words = models.Channel(text).Label()
	case "events":
		words = models.Topic(text).Label()
	case "language":
		words = models.Verbatim(i18n.Match(text, "").Name)
	case "repeat":
		words = map[models.Repeat]models.Message{
			models.Daily: models.Say("Every day"), models.Weekly: models.Say("Every week"),
		}[models.Repeat(text)]
	case "replaced":
		words = map[string]models.Message{"url": models.Verbatim("URL"), "secret": models.Say("the secret")}[text]
	case "from", "until":
		words = describeTime(text)
	}
	if words.IsZero() {
		return models.Verbatim(text)
	}
	return words
}

// describeTime reads RFC 3339.
func describeTime(text string) models.Message {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return models.Verbatim(text)
	}
	return models.Say("%s", at)
}

func join(list []models.Message) models.Message {
	if len(list) == 0 {
		return models.Say("(none)")
	}
	joined := list[0]
	for _, next := range list[1:] {
		joined = models.Say("%s%s%s", joined, models.Say(", "), next)
	}
	return joined
}
