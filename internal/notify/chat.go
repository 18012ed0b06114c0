package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// chatBytes is WeCom's limit on a text, and the lowest of the four chats'. Even if JSON escapes
// every byte as six, a request stays within the 20 KB that DingTalk and Feishu allow.
const chatBytes = 2048

// The robots' error codes that call for more than the usual back-off.
const (
	dingTalkThrottled    = 410100
	dingTalkThrottledOld = 130101
	weComThrottled       = 45009
	feishuThrottled      = 11232

	// DingTalk gives a code in this range to a link or to words that it does not allow.
	dingTalkFirstBanned = 430101
	dingTalkLastBanned  = 430104
)

// dingTalkPenalty is how long DingTalk refuses a robot that has sent too fast.
const dingTalkPenalty = 10 * time.Minute

// fullWidth disarms <…> and @. The chats read those as links and mentions even in plain text,
// and have no escape in common.
var fullWidth = strings.NewReplacer("<", "＜", ">", "＞", "@", "＠")

// chatText is what a chat shows, leaving room for the link.
func chatText(m message) string {
	return cutToBytes(fullWidth.Replace(m.text()), chatBytes-len("\n"+m.link))
}

// cutToBytes shortens a text, between characters.
func cutToBytes(text string, maxBytes int) string {
	const ellipsis = "…"
	if len(text) <= maxBytes {
		return text
	}
	kept := text[:max(0, maxBytes-len(ellipsis))]
	return strings.ToValidUTF8(kept, "") + ellipsis // which drops a character that was cut in two
}

func hmacSHA256(key, text string) string {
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

func newRobotText(m message) robotText {
	payload := robotText{Type: "text"}
	payload.Text.Content = m.withLink(chatText(m))
	return payload
}

// robotAnswer is how DingTalk and WeCom say what became of a message. Feishu has other names for the same.
type robotAnswer struct {
	Code         *int   `json:"errcode"`
	Reason       string `json:"errmsg"`
	FeishuCode   *int   `json:"code"`
	FeishuReason string `json:"msg"`
}

// callRobot posts to a service that reports failure inside a 200. An answer without a code
// is not the robot's, but a proxy's or a wrong URL's, and counts as a failure too.
func (n *Notifier) callRobot(ctx context.Context, address string, payload any) error {
	body, err := n.postJSON(ctx, address, payload)
	if err != nil {
		return err
	}
	var answer robotAnswer
	if err := json.Unmarshal(body, &answer); err != nil {
		return errNotARobot(body)
	}
	switch {
	case answer.Code != nil:
		return robotError(*answer.Code, answer.Reason)
	case answer.FeishuCode != nil:
		return robotError(*answer.FeishuCode, answer.FeishuReason)
	default:
		return errNotARobot(body)
	}
}

func errNotARobot(answer []byte) error { return fmt.Errorf("the answer is not a robot's: %s", answer) }

// robotError returns nil for the code 0.
func robotError(code int, reason string) error {
	err := fmt.Errorf("error %d: %s", code, reason)
	switch {
	case code == 0:
		return nil
	case code == dingTalkThrottled || code == dingTalkThrottledOld:
		return refusalError{error: err, retryAfter: dingTalkPenalty}
	case code == weComThrottled || code == feishuThrottled:
		return refusalError{error: err, retryAfter: time.Minute}
	case code >= dingTalkFirstBanned && code <= dingTalkLastBanned:
		return refusalError{error: err, final: true}
	default:
		return err
	}
}
