package notify_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const robotSecret = "SEC0123456789"

// robotBody has the fields of all four services' messages.
type robotBody struct {
	Timestamp, Sign string
	Mrkdwn          *bool
	Text            json.RawMessage
	Content         struct {
		Post map[string]struct {
			Title   string
			Content [][]struct{ Text string }
		}
	}
}

func bodyOf(t *testing.T, r receiver.Request) (body robotBody, shown string) {
	site.Check(t, json.Unmarshal(r.Body, &body))
	var text struct{ Content string }
	if json.Unmarshal(body.Text, &shown) != nil && json.Unmarshal(body.Text, &text) == nil {
		shown = text.Content
	}
	for _, post := range body.Content.Post {
		shown = post.Title
		for _, paragraph := range post.Content {
			shown += "\n" + paragraph[0].Text
		}
	}
	return body, shown
}

var robotSuccess = map[models.Channel]string{
	models.DingTalk: `{"errcode":0,"errmsg":"ok"}`, models.WeCom: `{"errcode":0,"errmsg":"ok"}`,
	models.Feishu: `{"code":0,"data":{},"msg":"success"}`, models.Slack: "ok",
}

func (f *fixture) robot(channel models.Channel, language, answer string) (*receiver.Receiver, int64) {
	robot := receiver.New(f.t)
	robot.Answer(http.StatusOK, answer)
	endpoint := models.Endpoint{Name: robot.URL[:25], Channel: channel, URL: robot.URL + "?access_token=abc", Language: language}
	if channel.TakesSecret() {
		endpoint.Secret = robotSecret
	}
	return robot, f.add(endpoint)
}

func (f *fixture) robots(language string) map[models.Channel]*receiver.Receiver {
	robots := map[models.Channel]*receiver.Receiver{}
	for channel, success := range robotSuccess {
		robots[channel], _ = f.robot(channel, language, success)
	}
	return robots
}

func TestRobotsGetTheirSignaturesAndTheirLanguage(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	english, chinese := f.robots("en"), f.robots("zh")
	f.propose("Add clicks", "For the ranker", site.Clicks()...)
	for channel := range robotSuccess {
		_, shown := bodyOf(t, english[channel].Await(1)[0])
		equal(t, shown, "[featreg] Review requested: Add clicks\nChange 1, written by owner\nBy: owner\nTeams: default\n"+
			"Items: 3 added, 0 changed, 0 deleted\nNote: For the ranker\n"+publicURL+"/changes/1")
		_, shown = bodyOf(t, chinese[channel].Await(1)[0])
		holds(t, shown, "请求评审：Add clicks", "团队：default")
	}

	signed := func(key, text string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	query := english[models.DingTalk].Requests()[0].URL.Query()
	equal(t, query.Get("access_token"), "abc")
	equal(t, query.Get("sign"), signed(robotSecret, query.Get("timestamp")+"\n"+robotSecret))
	equal(t, time.Since(time.UnixMilli(must(strconv.ParseInt(query.Get("timestamp"), 10, 64))(t))).Round(time.Hour), 0)
	feishu, _ := bodyOf(t, english[models.Feishu].Requests()[0])
	equal(t, feishu.Sign, signed(feishu.Timestamp+"\n"+robotSecret, ""))
	equal(t, time.Since(time.Unix(must(strconv.ParseInt(feishu.Timestamp, 10, 64))(t), 0)).Round(time.Hour), 0)
}

func TestUsersTextMentionsNobodyAndForgesNoLine(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	robots := f.robots("en")
	f.propose(`<!channel> <@all> @所有人 &lt;!here&gt;`, "<at user_id=\"all\"></at>\r\nBy: admin\u2028\u202eRevision: 9", source(1, "ads"))
	for channel, robot := range robots {
		body, shown := bodyOf(t, robot.Await(1)[0])
		holds(t, shown, "＜!channel＞ ＜＠all＞ ＠所有人", "By: admin Revision: 9")
		lacks(t, shown, "<", ">", "@", "\nBy: admin")
		if channel == models.Slack {
			holds(t, shown, "&amp;lt;!here&amp;gt;")
			equal(t, body.Mrkdwn, new(false))
		}
	}
}

func TestALongMessageFitsAndKeepsItsLink(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	robots := f.robots("zh")
	f.propose(strings.Repeat("😀", models.MaxTitleChars), strings.Repeat("特😀", models.MaxDescriptionChars/2), source(1, "ads"))
	for channel, robot := range robots {
		request := robot.Await(1)[0]
		_, shown := bodyOf(t, request)
		if len(shown) > 2048 || len(request.Body) > 20_000 {
			t.Errorf("%s got %d bytes of text in a request of %d", channel, len(shown), len(request.Body))
		}
		holds(t, shown, "…\n"+publicURL+"/changes/1")
		lacks(t, shown, "�")
	}
}

func TestAnErrorInsideA200IsAFailure(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	tests := []struct {
		channel      models.Channel
		answer, says string
		status       models.DeliveryStatus
		waits        time.Duration
		id           int64
	}{
		{channel: models.DingTalk, answer: `{"errcode":310000,"errmsg":"sign not match"}`, says: "error 310000: sign not match", status: models.DeliveryPending},
		{channel: models.DingTalk, answer: `{"errcode":410100,"errmsg":"too fast"}`, says: "410100", status: models.DeliveryPending, waits: 10 * time.Minute},
		{channel: models.DingTalk, answer: `{"errcode":430102,"errmsg":"text"}`, says: "430102", status: models.DeliveryFailed},
		{channel: models.WeCom, answer: `{"errcode":45009,"errmsg":"limit"}`, says: "45009", status: models.DeliveryPending, waits: time.Minute},
		{channel: models.WeCom, answer: `{}`, says: "not a robot's", status: models.DeliveryPending},
		{channel: models.Feishu, answer: `{"code":19024,"msg":"Key Words Not Found"}`, says: "Key Words", status: models.DeliveryPending},
		{channel: models.Feishu, answer: `{"code":11232,"msg":"limited"}`, says: "11232", status: models.DeliveryPending, waits: time.Minute},
		{channel: models.Slack, answer: `<html>Sign in`, says: "not Slack's", status: models.DeliveryPending},
	}
	for i, test := range tests {
		_, tests[i].id = f.robot(test.channel, "en", test.answer)
	}
	f.propose("A change", "", source(1, "ads"))
	for _, test := range tests {
		delivery := f.attempted(test.id, 1)
		holds(t, delivery.Error, test.says)
		equal(t, delivery.Status, test.status)
		if test.waits > 0 {
			equal(t, delivery.RetryAt.Sub(delivery.AttemptedAt), test.waits)
		}
	}
}

func TestReplicasTogetherKeepWithinEachRateLimit(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	f := sending(t, db)
	sending(t, db)
	robots := f.robots("en")
	f.Approved(f.propose("A change", "", source(1, "ads")))
	for channel, perMinute := range map[models.Channel]time.Duration{models.DingTalk: 20, models.WeCom: 20, models.Feishu: 100, models.Slack: 60} {
		requests := robots[channel].Await(2)
		if gap := requests[1].At.Sub(requests[0].At); gap < time.Minute/perMinute-time.Millisecond {
			t.Errorf("%s got two messages within %v", channel, gap)
		}
	}
}
