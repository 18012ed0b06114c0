package models_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

func TestAnEndpointThatCouldNotWorkIsRefusedByField(t *testing.T) {
	type endpoint = models.Endpoint
	const url = "https://hooks.example/t0ken"
	mail := models.Mail{From: "featreg@example.com", To: []string{"team@example.com"}}
	for field, endpoints := range map[string][]endpoint{
		"": {
			{Channel: models.Slack, URL: " " + url + "\n"}, {Channel: models.Webhook, URL: url, Secret: models.NewWebhookSecret()},
			{Channel: models.Email, URL: "smtps://mail.example", Mail: mail},
		},
		"channel":  {{Channel: "pigeon", URL: url}},
		"language": {{Channel: models.Slack, URL: url, Language: "fr"}},
		"events":   {{Channel: models.Slack, URL: url, Topics: []models.Topic{models.TopicTest}}},
		"url": {
			{Channel: models.Slack}, {Channel: models.Slack, URL: "ftp://hooks.example/t0ken"}, {Channel: models.Slack, URL: "https://a b/t0ken"},
			{Channel: models.Slack, URL: "https://u:t0ken@hooks.example"}, {Channel: models.Slack, URL: "https://hooks.example/" + models.Mask},
			{Channel: models.Slack, URL: "http://169.254.0.1/t0ken"}, {Channel: models.Slack, URL: url + strings.Repeat("x", 2000)},
			{Channel: models.Email, URL: url, Mail: mail}, {Channel: models.Email, URL: "smtp+insecure://mail.example", Secret: "t0ken", Mail: mail},
		},
		"secret": {
			{Channel: models.Webhook, URL: url}, {Channel: models.Webhook, URL: url, Secret: "whsec_t0kenAAA"},
			{Channel: models.WeCom, URL: url, Secret: "t0ken"}, {Channel: models.Feishu, URL: url, Secret: models.Mask},
			{Channel: models.Email, URL: "smtp://mail.example", Secret: "t0ken", Mail: mail},
		},
		"mail.from": {{Channel: models.Email, URL: "smtp://mail.example", Mail: models.Mail{Personal: true}}},
		"mail.to": {
			{Channel: models.Email, URL: "smtp://mail.example", Mail: models.Mail{From: mail.From}},
			{Channel: models.Email, URL: "smtp://mail.example", Mail: models.Mail{From: mail.From, To: []string{"a@example.com\r\nBcc: b@example.com"}}},
		},
	} {
		for _, e := range endpoints {
			e.Name = "an endpoint"
			got := ""
			if refusal, refused := errors.AsType[*models.Error](e.Check()); refused {
				if got = refusal.Problems[0].Field; strings.Contains(refusal.Error(), "t0ken") {
					t.Errorf("%q quotes a secret", refusal)
				}
			}
			if got != field {
				t.Errorf("%+v is refused at %q, want %q", e, got, field)
			}
		}
	}
}

func TestAMaskedSecretDoesNotFollowAnEndpointToAnotherServer(t *testing.T) {
	stored := models.Endpoint{URL: "https://hooks.example/t0ken", Secret: "s3cret"}
	for url, keeps := range map[string]bool{stored.Masked().URL: true, "https://hooks.example/new": true, "http://hooks.example/t0ken": false, "https://other.example": false} {
		edited := models.Endpoint{URL: url, Secret: models.Mask}
		if err := edited.Unmask(stored); (err == nil) != keeps || (edited.Secret == stored.Secret) != keeps {
			t.Errorf("%s: %+v, %v", url, edited, err)
		}
	}
}
