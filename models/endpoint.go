package models

import (
	"crypto/rand"
	"encoding/base64"
	"slices"
)

// Channel is the service that an endpoint speaks to.
type Channel string

// The channels.
const (
	Webhook  Channel = "webhook"
	DingTalk Channel = "dingtalk"
	Feishu   Channel = "feishu"
	WeCom    Channel = "wecom"
	Slack    Channel = "slack"
	Email    Channel = "email"
)

// Channels lists every channel.
func Channels() []Channel { return []Channel{Webhook, DingTalk, Feishu, WeCom, Slack, Email} }

// Endpoint is a place that notifications are sent to.
type Endpoint struct {
	ID      int64   `json:"id,omitempty"`
	Name    string  `json:"name"`
	Channel Channel `json:"channel"`
	// URL is the webhook's, or for e-mail the server's. Answers mask all that follows its host.
	URL string `json:"url"`
	// Secret signs each message, or is the mail account's password. Answers mask it.
	Secret   string `json:"secret,omitempty"`
	Language string `json:"language,omitempty"`
	// Topics and Teams filter what it is sent. An empty list lets everything through.
	Topics   []Topic  `json:"events,omitempty"`
	Teams    []string `json:"teams,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
	Mail     Mail     `json:"mail,omitzero"`
}

// Mail is what only an e-mail endpoint has.
type Mail struct {
	Username string   `json:"username,omitempty"`
	From     string   `json:"from,omitempty"`
	To       []string `json:"to,omitempty"`
	// Personal also writes to the people whom an event concerns, at their accounts' addresses.
	Personal bool `json:"personal,omitempty"`
}

// Hears reports whether the endpoint is sent a topic. An emergency publish is a publish too.
func (e *Endpoint) Hears(topic Topic) bool {
	switch {
	case e.Disabled:
		return false
	case len(e.Topics) == 0, slices.Contains(e.Topics, topic):
		return true
	case topic == TopicRecovered:
		return slices.Contains(e.Topics, TopicThresholdCrossed)
	}
	return topic == TopicEmergency && slices.Contains(e.Topics, TopicPublished)
}

// Label names the channel in words.
func (c Channel) Label() Message {
	return map[Channel]Message{
		Webhook:  Say("Webhook"),
		DingTalk: Say("DingTalk"),
		Feishu:   Say("Feishu"),
		WeCom:    Say("WeCom"),
		Slack:    Say("Slack"),
		Email:    Say("E-mail"),
	}[c]
}

// TakesSecret reports whether the channel has a secret apart from its URL.
func (c Channel) TakesSecret() bool { return c != WeCom && c != Slack }

// EndpointStatus is an endpoint, masked, with the state of its queue.
type EndpointStatus struct {
	Endpoint
	Pending int `json:"pending" required:"false"`
	Failed  int `json:"failed" required:"false"` // of those still in the log
	// Error says why its queue is held up.
	Error string `json:"error,omitempty"`
	// Seen is as in [User].
	Seen Seen `json:"seen,omitempty" required:"false"`
}

// The schemes of a mail server's URL.
const (
	SchemeStartTLS  = "smtp"
	SchemeSMTPS     = "smtps"
	SchemePlainSMTP = "smtp+insecure"
)

// WebhookSecretPrefix starts a webhook's secret, as Standard Webhooks has it. The key follows, in base64.
const WebhookSecretPrefix = "whsec_"

// NewWebhookSecret returns a random secret for signing webhooks.
func NewWebhookSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return WebhookSecretPrefix + base64.StdEncoding.EncodeToString(key)
}
