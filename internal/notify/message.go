package notify

import (
	"strings"
	"unicode"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

// maxLineChars keeps a change that touches every team, or an essay of a comment, from filling a chat.
const maxLineChars = 500

// maxItemLines does the same for a list of items. A webhook's data has the whole list.
const maxItemLines = 10

// message is a delivery put into words. They are plain text, and no part spans lines, so
// that users' text cannot pass for a line of featreg's own.
type message struct {
	*notifystore.Delivery
	// headline always holds "featreg", which serves as the keyword that a robot may ask for.
	headline string
	lines    []string
	// detail is a comment or a reason in full, for webhooks. The last of the lines has it too, shortened.
	detail string
	link   string
}

func compose(delivery *notifystore.Delivery, language, publicURL string) message {
	locale := i18n.Match(language, "")
	toLine := func(words models.Message) string {
		return models.Clip(oneLine(locale.Translate(words)), maxLineChars)
	}
	event := &delivery.Notification
	m := message{
		Delivery: delivery,
		headline: "[featreg] " + toLine(headline(event)),
		detail:   locale.Translate(event.Detail.Message()),
	}
	for _, fact := range facts(event) {
		m.lines = append(m.lines, toLine(fact))
	}
	if strings.TrimSpace(m.detail) != "" {
		m.lines = append(m.lines, toLine(models.Say("Note: %s", m.detail)))
	}
	if publicURL != "" {
		m.link = publicURL + pathOf(event)
	}
	return m
}

func headline(n *models.Notification) models.Message {
	label := n.Topic.Label()
	if n.Topic == models.TopicReviewDecided {
		label = models.Say("Change rejected")
		if n.Status == models.Approved {
			label = models.Say("Change approved")
		}
	}
	if n.Title == "" {
		return label
	}
	return models.Say("%s: %s", label, titleOf(n))
}

// titleOf puts into words the code with which the title of a monitor's alert starts.
func titleOf(n *models.Notification) models.Message {
	code, subjects, _ := strings.Cut(n.Title, ": ")
	if measure := models.Measure(code).Label(); n.Path == paths.Monitor && !measure.IsZero() {
		return models.Say("%s: %s", measure, subjects)
	}
	return i18n.Title(n.Title)
}

// facts returns a line for each thing that the notification knows.
func facts(n *models.Notification) []models.Message {
	var lines []models.Message
	if n.ChangeID != 0 {
		lines = append(lines, models.Say("Change %s, written by %s", n.ChangeID, strings.Join(n.People, ", ")))
	}
	if n.Revision != 0 {
		lines = append(lines, models.Say("Revision: %s", n.Revision))
	}
	if !strings.HasPrefix(n.Actor, "(") { // featreg's own names are in brackets
		lines = append(lines, models.Say("By: %s", n.Actor))
	}
	if len(n.Teams) > 0 {
		lines = append(lines, models.Say("Teams: %s", strings.Join(n.Teams, ", ")))
	}
	lines = append(lines, consumerFacts(n)...)
	if n.Tally.Total() > 0 {
		tally := models.Say("Items: %s added, %s changed, %s deleted", n.Tally.Added, n.Tally.Changed, n.Tally.Deleted)
		lines = append(lines, tally)
	}
	for _, item := range n.Items[:min(len(n.Items), maxItemLines)] {
		lines = append(lines, models.Say("· %s", item))
	}
	return lines
}

// pathOf returns the page that a notification links to.
func pathOf(n *models.Notification) string {
	switch {
	case n.Path != "":
		return n.Path
	case n.Revision != 0:
		return paths.Release(n.Revision)
	case n.ChangeID != 0:
		return paths.Change(n.ChangeID)
	}
	return paths.Home
}

// oneLine drops line breaks, control characters and those that reverse the direction of text.
func oneLine(text string) string {
	isSeparator := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "�"), isSeparator)
	return strings.Join(words, " ")
}

// text is the whole message except its link.
func (m message) text() string {
	return strings.Join(append([]string{m.headline}, m.lines...), "\n")
}

// withLink ends a text with the message's link, if it has one.
func (m message) withLink(text string) string { return strings.TrimSpace(text + "\n" + m.link) }
