package notify

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

// feishuLocales are Feishu's names for an endpoint's language.
var feishuLocales = map[string]string{"en": "en_us", "zh": "zh_cn"}

// feishuMessage is a "post", whose text elements are shown as they are. A "text" message would read Markdown links.
type feishuMessage struct {
	Timestamp string `json:"timestamp,omitempty"`
	Sign      string `json:"sign,omitempty"`
	Type      string `json:"msg_type"`
	Content   struct {
		// Post is keyed by locale. With only one, every reader is shown that one.
		Post map[string]feishuPost `json:"post"`
	} `json:"content"`
}

type feishuPost struct {
	Title      string            `json:"title"`
	Paragraphs [][]feishuElement `json:"content"`
}

type feishuElement struct {
	Tag  string `json:"tag"`
	Text string `json:"text"`
	Href string `json:"href,omitempty"`
}

func (n *Notifier) sendFeishu(ctx context.Context, endpoint models.Endpoint, m message) error {
	payload := feishuMessage{Type: "post"}
	payload.Content.Post = map[string]feishuPost{feishuLocales[endpoint.Language]: newFeishuPost(m)}
	if endpoint.Secret != "" {
		payload.Timestamp = strconv.FormatInt(time.Now().Unix(), 10)
		// Feishu makes these the key, and signs an empty text.
		payload.Sign = hmacSHA256(payload.Timestamp+"\n"+endpoint.Secret, "")
	}
	return n.callRobot(ctx, endpoint.URL, payload)
}

func newFeishuPost(m message) feishuPost {
	lines := strings.Split(chatText(m), "\n")
	post := feishuPost{Title: lines[0]}
	for _, line := range lines[1:] {
		post.Paragraphs = append(post.Paragraphs, []feishuElement{{Tag: "text", Text: line}})
	}
	if m.link != "" {
		post.Paragraphs = append(post.Paragraphs, []feishuElement{{Tag: "a", Text: m.link, Href: m.link}})
	}
	return post
}
