package notify

import (
	"errors"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAnEndpointThatCouldNotWorkIsRefusedByField(t *testing.T) {
	const (
		hook       = "https://hooks.example/t0ken"
		mailServer = "smtp://mail.example"
		from       = "featreg@example.com"
	)
	mail := models.Mail{From: from, To: []string{"team@example.com"}}
	withHeader := models.Mail{From: from, To: []string{"a@example.com\r\nBcc: b@example.com"}}
	for field, endpoints := range map[string][]models.Endpoint{
		"": {
			{Channel: models.Slack, URL: " " + hook + "\n"},
			{Channel: models.Webhook, URL: hook, Secret: models.NewWebhookSecret()},
			{Channel: models.Email, URL: "smtps://mail.example", Mail: mail},
		},
		"channel":  {{Channel: "pigeon", URL: hook}},
		"language": {{Channel: models.Slack, URL: hook, Language: "fr"}},
		"events":   {{Channel: models.Slack, URL: hook, Topics: []models.Topic{models.TopicTest}}},
		"url": {
			{Channel: models.Slack},
			{Channel: models.Slack, URL: "ftp://hooks.example/t0ken"},
			{Channel: models.Slack, URL: "https://a b/t0ken"},
			{Channel: models.Slack, URL: "https://u:t0ken@hooks.example"},
			{Channel: models.Slack, URL: "https://hooks.example/" + models.Mask},
			{Channel: models.Slack, URL: "http://169.254.0.1/t0ken"},
			{Channel: models.Slack, URL: hook + strings.Repeat("x", 2000)},
			{Channel: models.Email, URL: hook, Mail: mail},
			{Channel: models.Email, URL: "smtp+insecure://mail.example", Secret: "t0ken", Mail: mail},
		},
		"secret": {
			{Channel: models.Webhook, URL: hook},
			{Channel: models.Webhook, URL: hook, Secret: "whsec_t0kenAAA"},
			{Channel: models.WeCom, URL: hook, Secret: "t0ken"},
			{Channel: models.Feishu, URL: hook, Secret: models.Mask},
			{Channel: models.Email, URL: mailServer, Secret: "t0ken", Mail: mail},
		},
		"mail.from": {{Channel: models.Email, URL: mailServer, Mail: models.Mail{Personal: true}}},
		"mail.to": {
			{Channel: models.Email, URL: mailServer, Mail: models.Mail{From: from}},
			{Channel: models.Email, URL: mailServer, Mail: withHeader},
		},
	} {
		for _, endpoint := range endpoints {
			endpoint.Name = "an endpoint"
			err := checkEndpoint(&endpoint)
			if field == "" {
				assert.NoError(t, err)
				continue
			}
			refusal, refused := errors.AsType[*models.Error](err)
			assert.True(t, refused, "%+v is not refused", endpoint)
			assert.NotContains(t, refusal.Error(), "t0ken")
			assert.Equal(t, refusal.Problems[0].Field, field)
		}
	}
}

func TestAMaskedSecretDoesNotFollowAnEndpointToAnotherServer(t *testing.T) {
	stored := models.Endpoint{URL: "https://hooks.example/t0ken", Secret: "s3cret"}
	for _, sameServer := range []string{maskEndpoint(stored).URL, "https://hooks.example/new"} {
		edited := models.Endpoint{URL: sameServer, Secret: models.Mask}
		assert.NoError(t, unmaskEndpoint(&edited, stored))
		assert.Equal(t, edited.Secret, stored.Secret)
	}
	for _, otherServer := range []string{"http://hooks.example/t0ken", "https://other.example"} {
		edited := models.Endpoint{URL: otherServer, Secret: models.Mask}
		assert.Refused(t, unmaskEndpoint(&edited, stored), models.Invalid)
		assert.Equal(t, edited.Secret, models.Mask)
	}
}
