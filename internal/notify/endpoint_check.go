package notify

import (
	"encoding/base64"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Standard Webhooks fixes how long a signing key is.
const (
	minWebhookKeyBytes = 24
	maxWebhookKeyBytes = 64
)

// Limits on endpoints. docs/notifications.md lists them for users.
const (
	MaxEndpoints     = 200
	maxRecipients    = 20
	maxEndpointChars = 2000 // its URL or secret
)

// checkEndpoint gives an endpoint's fields their one spelling, and refuses what could never be
// sent. Its errors quote neither the URL nor the secret.
func checkEndpoint(e *models.Endpoint) error {
	normalise(e)
	checks := []func(*models.Endpoint) error{checkBasics, checkLengths, checkURL, checkSecret, checkMail, checkTopics}
	for _, check := range checks {
		if err := check(e); err != nil {
			return err
		}
	}
	isUnchosen := func(topic models.Topic) bool { return !slices.Contains(e.Topics, topic) }
	e.Topics = slices.DeleteFunc(models.Topics(), isUnchosen) // each once, and in the usual order
	return nil
}

func normalise(e *models.Endpoint) {
	e.Name = strings.Join(strings.Fields(e.Name), " ")
	e.URL = strings.TrimSpace(e.URL)
	if e.Language == "" {
		e.Language = "en"
	}
	if e.Channel != models.Email { // a mail account's password may well end in a blank
		e.Secret = strings.TrimSpace(e.Secret)
		e.Mail = models.Mail{}
	}
}

func checkBasics(e *models.Endpoint) error {
	switch {
	case e.Name == "":
		return models.RefuseField("name", "an endpoint needs a name")
	case !slices.Contains(models.Channels(), e.Channel):
		return models.RefuseField("channel",
			"%q is not a channel; use webhook, dingtalk, feishu, wecom, slack or email", e.Channel)
	case e.Language != "en" && e.Language != "zh":
		return models.RefuseField("language", "%q is not a language for messages; use en or zh", e.Language)
	}
	return nil
}

func checkLengths(e *models.Endpoint) error {
	if err := models.CheckField("name", e.Name, models.MaxNameChars); err != nil {
		return err
	}
	if err := models.CheckField("url", e.URL, maxEndpointChars); err != nil {
		return err
	}
	if err := models.CheckField("secret", e.Secret, maxEndpointChars); err != nil {
		return err
	}
	return models.CheckField("mail.username", e.Mail.Username, models.MaxNameChars)
}

func checkURL(e *models.Endpoint) error {
	parsed, err := url.Parse(e.URL)
	if err != nil || parsed.Hostname() == "" {
		parsed = &url.URL{} // which is refused below, in words that do not quote the URL
	}
	_, isMailServer := defaultMailPorts[parsed.Scheme]
	switch {
	case strings.Contains(e.URL, models.Mask):
		return models.RefuseField("url", "part of the URL is masked; enter all of it")
	case parsed.User != nil:
		return models.RefuseField("url", "the URL may not hold a user name or password")
	case e.Channel == models.Email && (!isMailServer || parsed.RequestURI() != "/"):
		return models.RefuseField("url",
			"the mail server must be smtp://host:port, smtps://host:port or smtp+insecure://host:port")
	case e.Channel != models.Email && parsed.Scheme != "https" && parsed.Scheme != "http":
		return models.RefuseField("url", "the URL must start with https:// or http:// and a host")
	case parsed.Scheme == models.SchemePlainSMTP && e.Secret != "":
		return models.RefuseField("url", "featreg does not send a password without TLS; use smtp:// or smtps://")
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return checkDestination(address)
	}
	return nil
}

func checkSecret(e *models.Endpoint) error {
	hasSecret := e.Secret != ""
	hasUsername := e.Mail.Username != ""
	switch {
	case e.Secret == models.Mask:
		return models.RefuseField("secret", "the secret is masked; enter the real one")
	case hasSecret && !e.Channel.TakesSecret():
		return models.RefuseField("secret", "%s does not sign messages, so it takes no secret", e.Channel.Label())
	case e.Channel == models.Email && hasSecret != hasUsername:
		return models.RefuseField("secret", "give both a user name and a password, or neither")
	case e.Channel == models.Webhook && !isWebhookSecret(e.Secret):
		return models.RefuseField("secret", "a webhook's secret is whsec_ followed by %s to %s random bytes in base64",
			minWebhookKeyBytes, maxWebhookKeyBytes)
	}
	return nil
}

func isWebhookSecret(secret string) bool {
	encoded, hasPrefix := strings.CutPrefix(secret, models.WebhookSecretPrefix)
	if !hasPrefix {
		return false
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && len(key) >= minWebhookKeyBytes && len(key) <= maxWebhookKeyBytes
}

func checkMail(e *models.Endpoint) error {
	switch {
	case e.Channel != models.Email:
		return nil
	case len(e.Mail.To) == 0 && !e.Mail.Personal:
		return models.RefuseField("mail.to", "name a recipient, or write to the people concerned")
	case len(e.Mail.To) > maxRecipients:
		return models.RefuseField("mail.to", "an endpoint has at most %s recipients; use a mailing list", maxRecipients)
	}
	if err := models.CheckEmail("mail.from", e.Mail.From); err != nil {
		return err
	}
	for _, address := range e.Mail.To {
		if err := models.CheckEmail("mail.to", address); err != nil {
			return err
		}
	}
	return nil
}

func checkTopics(e *models.Endpoint) error {
	for _, topic := range e.Topics {
		if !slices.Contains(models.Topics(), topic) {
			return models.RefuseField("events", "%q is not an event; use one of %s", topic, models.Topics())
		}
	}
	return nil
}
