package notify

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

// chatBytes is WeCom's limit on a text, and the lowest of the four. Even if JSON escapes
// every byte as six, a request stays within the 20 KB that DingTalk and Feishu allow.
const chatBytes = 2048

// The services' error codes that call for more than the usual back-off.
const (
	dingTalkThrottled, dingTalkThrottledOld = 410100, 130101
	dingTalkFirstBanned, dingTalkLastBanned = 430101, 430104 // a link or words that it does not allow
	dingTalkPenalty                         = 10 * time.Minute
	weComThrottled                          = 45009
	feishuThrottled                         = 11232
)

// chatText is what a chat shows, leaving room for the link. Even in plain text the services
// read <…> and @ as links and mentions, and have no escape in common, so those become full-width.
func chatText(m message) string {
	inert := strings.NewReplacer("<", "＜", ">", "＞", "@", "＠").Replace(m.words())
	return cut(inert, chatBytes-len("\n"+m.link))
}

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// robotText is the plain message of both DingTalk and WeCom.
type robotText struct {
	Type string `json:"msgtype"`
	Text struct {
		Content string `json:"content"`
	} `json:"text"`
}

func robotTextOf(m message) robotText {
	payload := robotText{Type: "text"}
	payload.Text.Content = m.linked(chatText(m))
	return payload
}

// callRobot posts to a service that reports failure inside a 200. An answer without a code
// is not the robot's, but a proxy's or a wrong URL's, and counts as a failure too.
func (n *Notifier) callRobot(ctx context.Context, address string, payload any) error {
	body, err := n.postJSON(ctx, address, payload)
	if err != nil {
		return err
	}
	var answer struct {
		ErrCode *int   `json:"errcode"`
		ErrMsg  string `json:"errmsg"`
		Code    *int   `json:"code"` // Feishu's names for the same
		Msg     string `json:"msg"`
	}
	err = json.Unmarshal(body, &answer)
	code := cmp.Or(answer.ErrCode, answer.Code)
	if err != nil || code == nil {
		return fmt.Errorf("the answer is not a robot's: %s", body)
	}
	refused := refusalError{error: fmt.Errorf("error %d: %s", *code, cmp.Or(answer.ErrMsg, answer.Msg))}
	switch *code {
	case 0:
		return nil
	case dingTalkThrottled, dingTalkThrottledOld:
		refused.retryAfter = dingTalkPenalty
	case weComThrottled, feishuThrottled:
		refused.retryAfter = time.Minute
	}
	refused.final = *code >= dingTalkFirstBanned && *code <= dingTalkLastBanned
	return refused
}

func (n *Notifier) sendDingTalk(ctx context.Context, endpoint models.Endpoint, m message) error {
	address, err := url.Parse(endpoint.URL)
	if err != nil {
		return withoutURL(err)
	}
	if endpoint.Secret != "" {
		query, timestamp := address.Query(), strconv.FormatInt(time.Now().UnixMilli(), 10)
		query.Set("timestamp", timestamp)
		query.Set("sign", sign(endpoint.Secret, timestamp+"\n"+endpoint.Secret))
		address.RawQuery = query.Encode()
	}
	return n.callRobot(ctx, address.String(), robotTextOf(m))
}

func (n *Notifier) sendWeCom(ctx context.Context, endpoint models.Endpoint, m message) error {
	return n.callRobot(ctx, endpoint.URL, robotTextOf(m))
}

// feishuMessage is a "post", whose text elements are shown as they are. A "text" message would read Markdown links.
type feishuMessage struct {
	Timestamp string `json:"timestamp,omitempty"`
	Sign      string `json:"sign,omitempty"`
	Type      string `json:"msg_type"`
	Content   struct {
		Post map[string]feishuPost `json:"post"` // by language; a reader's client falls back on the only one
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
	lines := strings.Split(chatText(m), "\n")
	post := feishuPost{Title: lines[0]}
	for _, line := range lines[1:] {
		post.Paragraphs = append(post.Paragraphs, []feishuElement{{Tag: "text", Text: line}})
	}
	if m.link != "" {
		post.Paragraphs = append(post.Paragraphs, []feishuElement{{Tag: "a", Text: m.link, Href: m.link}})
	}
	payload := feishuMessage{Type: "post"}
	payload.Content.Post = map[string]feishuPost{map[string]string{"en": "en_us", "zh": "zh_cn"}[endpoint.Language]: post}
	if endpoint.Secret != "" {
		payload.Timestamp = strconv.FormatInt(time.Now().Unix(), 10)
		payload.Sign = sign(payload.Timestamp+"\n"+endpoint.Secret, "")
	}
	return n.callRobot(ctx, endpoint.URL, payload)
}

type slackMessage struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

func (n *Notifier) sendSlack(ctx context.Context, endpoint models.Endpoint, m message) error {
	answer, err := n.postJSON(ctx, endpoint.URL, slackMessage{Text: strings.ReplaceAll(m.linked(chatText(m)), "&", "&amp;")})
	if err == nil && strings.TrimSpace(string(answer)) != "ok" {
		return fmt.Errorf("the answer is not Slack's: %s", answer)
	}
	return err
}
