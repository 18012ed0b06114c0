package models

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Limits on endpoints. docs/notifications.md lists them for users.
const (
	MaxEndpoints     = 200
	maxRecipients    = 20
	maxEndpointChars = 2000 // its URL or secret
)

// The schemes of a mail server's URL.
const (
	SchemeStartTLS  = "smtp"
	SchemeSMTPS     = "smtps"
	SchemePlainSMTP = "smtp+insecure"
)

// Standard Webhooks fixes how a signing key is written, and how long it is.
const (
	webhookKeyPrefix                       = "whsec_"
	minWebhookKeyBytes, maxWebhookKeyBytes = 24, 64
)

// NewWebhookSecret returns a random secret for signing webhooks.
func NewWebhookSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return webhookKeyPrefix + base64.StdEncoding.EncodeToString(key)
}

// offLimits are the link-local networks, where clouds hand out credentials, and the two
// such services that lie outside them.
var offLimits = []netip.Prefix{
	netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("64:ff9b::169.254.0.0/112"), // the same through NAT64
	netip.MustParsePrefix("fe80::/10"),
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba Cloud
	netip.MustParsePrefix("fd00:ec2::254/128"),  // AWS over IPv6
}

// CheckDestination refuses an address that no notification may be sent to. Private
// networks are allowed: most receivers are on one.
func CheckDestination(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	if slices.ContainsFunc(offLimits, func(network netip.Prefix) bool { return network.Contains(address) }) {
		return RefuseField("url", "%s is a link-local or cloud metadata address, which featreg does not call", address)
	}
	return nil
}

// Check gives the endpoint's fields their one spelling, and refuses what could never be
// sent. Its errors quote neither the URL nor the secret.
func (e *Endpoint) Check() error {
	e.Name, e.URL, e.Language = strings.Join(strings.Fields(e.Name), " "), strings.TrimSpace(e.URL), cmp.Or(e.Language, "en")
	if e.Channel != Email {
		e.Secret, e.Mail = strings.TrimSpace(e.Secret), Mail{}
	}
	switch {
	case e.Name == "":
		return RefuseField("name", "an endpoint needs a name")
	case !slices.Contains(Channels(), e.Channel):
		return RefuseField("channel", "%q is not a channel; use webhook, dingtalk, feishu, wecom, slack or email", e.Channel)
	case e.Language != "en" && e.Language != "zh":
		return RefuseField("language", "%q is not a language for messages; use en or zh", e.Language)
	}
	if err := CheckField("name", e.Name, MaxNameChars); err != nil {
		return err
	}
	if err := CheckField("url", e.URL, maxEndpointChars); err != nil {
		return err
	}
	if err := CheckField("secret", e.Secret, maxEndpointChars); err != nil {
		return err
	}
	if err := CheckField("mail.username", e.Mail.Username, MaxNameChars); err != nil {
		return err
	}
	if err := e.checkURL(); err != nil {
		return err
	}
	if err := e.checkSecret(); err != nil {
		return err
	}
	if err := e.checkMail(); err != nil {
		return err
	}
	return e.checkTopics()
}

func (e *Endpoint) checkURL() error {
	parsed, err := url.Parse(e.URL)
	if err != nil || parsed.Hostname() == "" {
		parsed = &url.URL{}
	}
	switch isMail := slices.Contains([]string{SchemeStartTLS, SchemeSMTPS, SchemePlainSMTP}, parsed.Scheme); {
	case strings.Contains(e.URL, Mask):
		return RefuseField("url", "part of the URL is masked; enter all of it")
	case parsed.User != nil:
		return RefuseField("url", "the URL may not hold a user name or password")
	case e.Channel == Email && (!isMail || parsed.RequestURI() != "/"):
		return RefuseField("url", "the mail server must be smtp://host:port, smtps://host:port or smtp+insecure://host:port")
	case e.Channel != Email && parsed.Scheme != "https" && parsed.Scheme != "http":
		return RefuseField("url", "the URL must start with https:// or http:// and a host")
	case parsed.Scheme == SchemePlainSMTP && e.Secret != "":
		return RefuseField("url", "featreg does not send a password without TLS; use smtp:// or smtps://")
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return CheckDestination(address)
	}
	return nil
}

func (e *Endpoint) checkSecret() error {
	switch {
	case e.Secret == Mask:
		return RefuseField("secret", "the secret is masked; enter the real one")
	case e.Secret != "" && !e.Channel.TakesSecret():
		return RefuseField("secret", "%s does not sign messages, so it takes no secret", e.Channel.Label())
	case e.Channel == Email && (e.Secret == "") != (e.Mail.Username == ""):
		return RefuseField("secret", "give both a user name and a password, or neither")
	case e.Channel != Webhook:
		return nil
	}
	encoded, prefixed := strings.CutPrefix(e.Secret, webhookKeyPrefix)
	if key, err := base64.StdEncoding.DecodeString(encoded); !prefixed || err != nil || len(key) < minWebhookKeyBytes || len(key) > maxWebhookKeyBytes {
		return RefuseField("secret", "a webhook's secret is whsec_ followed by %s to %s random bytes in base64", minWebhookKeyBytes, maxWebhookKeyBytes)
	}
	return nil
}

func (e *Endpoint) checkMail() error {
	switch {
	case e.Channel != Email:
		return nil
	case len(e.Mail.To) == 0 && !e.Mail.Personal:
		return RefuseField("mail.to", "name a recipient, or write to the people concerned")
	case len(e.Mail.To) > maxRecipients:
		return RefuseField("mail.to", "an endpoint has at most %s recipients; use a mailing list", maxRecipients)
	}
	if err := CheckEmail("mail.from", e.Mail.From); err != nil {
		return err
	}
	for _, address := range e.Mail.To {
		if err := CheckEmail("mail.to", address); err != nil {
			return err
		}
	}
	return nil
}

// CheckEmail refuses anything but one bare e-mail address.
func CheckEmail(field, text string) error {
	if address, err := mail.ParseAddress(text); err != nil || address.Address != text || len(text) > MaxNameChars {
		return RefuseField(field, "%q is not an e-mail address", text)
	}
	return nil
}

func (e *Endpoint) checkTopics() error {
	for _, topic := range e.Topics {
		if !slices.Contains(Topics(), topic) {
			return RefuseField("events", "%q is not an event; use one of %s", topic, Topics())
		}
	}
	e.Topics = slices.DeleteFunc(Topics(), func(topic Topic) bool { return !slices.Contains(e.Topics, topic) })
	return nil
}
