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
	"github.com/featreg/featreg/internal/testkit/assert"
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

func bodyOf(t *testing.T, r receiver.Request) robotBody {
	t.Helper()
	var body robotBody
	assert.NoError(t, json.Unmarshal(r.Body, &body))
	return body
}

// shownText returns what people read of a message to any of the four services.
func shownText(t *testing.T, r receiver.Request) string {
	t.Helper()
	body := bodyOf(t, r)
	for _, feishuPost := range body.Content.Post {
		lines := []string{feishuPost.Title}
		for _, paragraph := range feishuPost.Content {
			lines = append(lines, paragraph[0].Text)
		}
		return strings.Join(lines, "\n")
	}
	var slackText string
	if err := json.Unmarshal(body.Text, &slackText); err == nil {
		return slackText
	}
	var text struct{ Content string }
	assert.NoError(t, json.Unmarshal(body.Text, &text))
	return text.Content
}

var robotSuccess = map[models.Channel]string{
	models.DingTalk: `{"errcode":0,"errmsg":"ok"}`,
	models.WeCom:    `{"errcode":0,"errmsg":"ok"}`,
	models.Feishu:   `{"code":0,"data":{},"msg":"success"}`,
	models.Slack:    "ok",
}

func (f *fixture) robot(channel models.Channel, language, answer string) (*receiver.Receiver, int64) {
	robot := receiver.New(f.t)
	robot.Answer(http.StatusOK, answer)
	endpoint := models.Endpoint{
		Name:     robot.URL[:25], // with the port, which makes it unique
		Channel:  channel,
		URL:      robot.URL + "?access_token=abc",
		Language: language,
	}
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
		shown := shownText(t, english[channel].Await(1)[0])
		assert.Equal(t, shown, "[featreg] Review requested: Add clicks\nChange 1, written by owner\nBy: owner\n"+
			"Teams: default\nItems: 3 added, 0 changed, 0 deleted\nNote: For the ranker\n"+publicURL+"/changes/1")
		shown = shownText(t, chinese[channel].Await(1)[0])
		assert.Contains(t, shown, "请求评审：Add clicks", "团队：default")
	}

	signed := func(key, text string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	query := english[models.DingTalk].Requests()[0].URL.Query()
	assert.Equal(t, query.Get("access_token"), "abc")
	assert.Equal(t, query.Get("sign"), signed(robotSecret, query.Get("timestamp")+"\n"+robotSecret))
	millis := assert.Must(strconv.ParseInt(query.Get("timestamp"), 10, 64))(t)
	assert.Equal(t, time.Since(time.UnixMilli(millis)).Round(time.Hour), 0)
	feishu := bodyOf(t, english[models.Feishu].Requests()[0])
	assert.Equal(t, feishu.Sign, signed(feishu.Timestamp+"\n"+robotSecret, ""))
	seconds := assert.Must(strconv.ParseInt(feishu.Timestamp, 10, 64))(t)
	assert.Equal(t, time.Since(time.Unix(seconds, 0)).Round(time.Hour), 0)
}

func TestUsersTextMentionsNobodyAndForgesNoLine(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	robots := f.robots("en")
	const title = `<!channel> <@all> @所有人 &lt;!here&gt;`
	const description = "<at user_id=\"all\"></at>\r\nBy: admin\u2028\u202eRevision: 9"
	f.propose(title, description, source(1, "ads"))
	for channel, robot := range robots {
		request := robot.Await(1)[0]
		shown := shownText(t, request)
		assert.Contains(t, shown, "＜!channel＞ ＜＠all＞ ＠所有人", "By: admin Revision: 9")
		assert.NotContains(t, shown, "<", ">", "@", "\nBy: admin")
		if channel == models.Slack {
			assert.Contains(t, shown, "&amp;lt;!here&amp;gt;")
			assert.Equal(t, bodyOf(t, request).Mrkdwn, new(false))
		}
	}
}

func TestALongMessageFitsAndKeepsItsLink(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	robots := f.robots("zh")
	title := strings.Repeat("😀", models.MaxTitleChars)
	description := strings.Repeat("特😀", models.MaxDescriptionChars/2)
	f.propose(title, description, source(1, "ads"))
	for channel, robot := range robots {
		request := robot.Await(1)[0]
		shown := shownText(t, request)
		if len(shown) > 2048 || len(request.Body) > 20_000 {
			t.Errorf("%s got %d bytes of text in a request of %d", channel, len(shown), len(request.Body))
		}
		assert.Contains(t, shown, "…\n"+publicURL+"/changes/1")
		assert.NotContains(t, shown, "�")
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
	}{
		{
			channel: models.DingTalk,
			answer:  `{"errcode":310000,"errmsg":"sign not match"}`,
			says:    "error 310000: sign not match",
			status:  models.DeliveryPending,
		},
		{
			channel: models.DingTalk,
			answer:  `{"errcode":410100,"errmsg":"too fast"}`,
			says:    "410100",
			status:  models.DeliveryPending,
			waits:   10 * time.Minute,
		},
		{
			channel: models.DingTalk,
			answer:  `{"errcode":430102,"errmsg":"text"}`,
			says:    "430102",
			status:  models.DeliveryFailed,
		},
		{
			channel: models.WeCom,
			answer:  `{"errcode":45009,"errmsg":"limit"}`,
			says:    "45009",
			status:  models.DeliveryPending,
			waits:   time.Minute,
		},
		{
			channel: models.WeCom,
			answer:  `{}`,
			says:    "not a robot's",
			status:  models.DeliveryPending,
		},
		{
			channel: models.Feishu,
			answer:  `{"code":19024,"msg":"Key Words Not Found"}`,
			says:    "Key Words",
			status:  models.DeliveryPending,
		},
		{
			channel: models.Feishu,
			answer:  `{"code":11232,"msg":"limited"}`,
			says:    "11232",
			status:  models.DeliveryPending,
			waits:   time.Minute,
		},
		{
			channel: models.Slack,
			answer:  `<html>Sign in`,
			says:    "not Slack's",
			status:  models.DeliveryPending,
		},
	}
	endpoints := make([]int64, len(tests))
	for i, test := range tests {
		_, endpoints[i] = f.robot(test.channel, "en", test.answer)
	}
	f.propose("A change", "", source(1, "ads"))
	for i, test := range tests {
		delivery := f.attempted(endpoints[i], 1)
		assert.Contains(t, delivery.Error, test.says)
		assert.Equal(t, delivery.Status, test.status)
		if test.waits > 0 {
			assert.Equal(t, delivery.RetryAt.Sub(delivery.AttemptedAt), test.waits)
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
	limits := map[models.Channel]int{models.DingTalk: 20, models.WeCom: 20, models.Feishu: 100, models.Slack: 60}
	for channel, perMinute := range limits {
		requests := robots[channel].Await(2)
		if gap := requests[1].At.Sub(requests[0].At); gap < time.Minute/time.Duration(perMinute)-time.Millisecond {
			t.Errorf("%s got two messages within %v", channel, gap)
		}
	}
}
