package models

import (
	"net/url"
	"slices"
	"strings"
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
	return !e.Disabled && (len(e.Topics) == 0 || slices.Contains(e.Topics, topic) ||
		topic == TopicEmergency && slices.Contains(e.Topics, TopicPublished))
}

// Wants reports whether a notification passes the endpoint's filters.
func (e *Endpoint) Wants(n *Notification) bool {
	chosen := func(team string) bool { return slices.Contains(e.Teams, team) }
	return e.Hears(n.Topic) && (len(e.Teams) == 0 || len(n.Teams) == 0 || slices.ContainsFunc(n.Teams, chosen))
}

// Label names the channel in words.
func (c Channel) Label() Message {
	return map[Channel]Message{
		Webhook: Say("Webhook"), DingTalk: Say("DingTalk"), Feishu: Say("Feishu"),
		WeCom: Say("WeCom"), Slack: Say("Slack"), Email: Say("E-mail"),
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
}

// Masked returns the endpoint without its secret, and without the part of its URL that may hold a token.
func (e Endpoint) Masked() Endpoint {
	if e.Secret != "" {
		e.Secret = Mask
	}
	if origin := originOf(e.URL); strings.TrimSuffix(e.URL, "/") != origin {
		e.URL = origin + "/" + Mask
	}
	return e
}

// Unmask puts the stored URL and secret back where e has their masks. A secret does not
// follow the endpoint to another server, or whoever may edit it could collect it there.
func (e *Endpoint) Unmask(stored Endpoint) error {
	if e.URL == stored.Masked().URL {
		e.URL = stored.URL
	}
	if e.Secret != Mask {
		return nil
	}
	if originOf(e.URL) != originOf(stored.URL) {
		return RefuseField("secret", "the server has changed, so enter the secret again")
	}
	e.Secret = stored.Secret
	return nil
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}
