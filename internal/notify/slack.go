package notify

import (
	"context"
	"fmt"
	"strings"

	"github.com/featreg/featreg/models"
)

// slackMessage always sends its three switches as false, to turn off formatting and link previews.
type slackMessage struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

func (n *Notifier) sendSlack(ctx context.Context, endpoint models.Endpoint, m message) error {
	// Slack also wants < and > escaped, but chatText has replaced those.
	text := strings.ReplaceAll(m.withLink(chatText(m)), "&", "&amp;")
	answer, err := n.postJSON(ctx, endpoint.URL, slackMessage{Text: text})
	if err != nil {
		return err
	}
	if strings.TrimSpace(string(answer)) != "ok" {
		return fmt.Errorf("the answer is not Slack's: %s", answer)
	}
	return nil
}
