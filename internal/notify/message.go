package notify

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

// maxLineChars keeps a change that touches every team, or an essay of a comment, from filling a chat.
const maxLineChars = 500

// message is a delivery put into words. They are plain text, and no part spans lines, so
// that users' text cannot pass for a line of featreg's own.
type message struct {
	*store.Delivery
	// headline always holds "featreg", which serves as the keyword that a robot may ask for.
	headline string
	lines    []string
	detail   string
	link     string
}

func compose(ctx context.Context, delivery *store.Delivery, language, publicURL string) message {
	ctx = views.WithFrame(ctx, &views.Frame{Locale: views.MatchLocale(language, "")})
	say := func(words models.Message) string { return models.Clip(oneLine(views.M(ctx, words)), maxLineChars) }
	n := &delivery.Notification
	m := message{Delivery: delivery, headline: "[featreg] " + say(headline(n)), detail: views.M(ctx, n.Detail.Message())}
	for _, line := range facts(n) {
		m.lines = append(m.lines, say(line))
	}
	if strings.TrimSpace(m.detail) != "" {
		m.lines = append(m.lines, say(models.Say("Note: %s", m.detail)))
	}
	if publicURL != "" {
		m.link = publicURL + pathOf(n)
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
	return models.Say("%s: %s", label, n.Title)
}

func facts(n *models.Notification) []models.Message {
	var lines []models.Message
	add := func(known bool, line models.Message) {
		if known {
			lines = append(lines, line)
		}
	}
	add(n.ChangeID != 0, models.Say("Change %s, written by %s", n.ChangeID, strings.Join(n.People, ", ")))
	add(n.Revision != 0, models.Say("Revision: %s", n.Revision))
	add(!strings.HasPrefix(n.Actor, "("), models.Say("By: %s", n.Actor)) // featreg's own names are in brackets
	add(len(n.Teams) > 0, models.Say("Teams: %s", strings.Join(n.Teams, ", ")))
	add(n.Tally.Total() > 0, models.Say("Items: %s added, %s changed, %s deleted", n.Tally.Added, n.Tally.Changed, n.Tally.Deleted))
	for _, item := range n.Items {
		add(true, models.Say("· %s", item))
	}
	return lines
}

func pathOf(n *models.Notification) string {
	switch {
	case n.Path != "":
		return n.Path
	case n.Revision != 0:
		return views.ReleaseURL(n.Revision)
	case n.ChangeID != 0:
		return views.ChangeURL(n.ChangeID)
	}
	return views.HomeURL
}

// oneLine drops line breaks, control characters and those that reverse the direction of text.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "�"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
}

// words is the whole message but for its link.
func (m message) words() string {
	return strings.Join(slices.Insert(slices.Clone(m.lines), 0, m.headline), "\n")
}

// linked ends a text with the message's link.
func (m message) linked(text string) string { return strings.TrimSpace(text + "\n" + m.link) }

// cut shortens a text to a number of bytes, between characters.
func cut(text string, maxBytes int) string {
	const ellipsis = "…"
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, maxBytes-len(ellipsis))], "") + ellipsis
}
