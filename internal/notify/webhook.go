package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/featreg/featreg/models"
)

// webhookPayload has the shape that Standard Webhooks recommends.
type webhookPayload struct {
	Type      models.Topic `json:"type"`
	Timestamp time.Time    `json:"timestamp"`
	Data      webhookData  `json:"data"`
}

type webhookData struct {
	Registry  string        `json:"registry"`
	Actor     string        `json:"actor"`
	Title     string        `json:"title,omitempty"`
	Detail    string        `json:"detail,omitempty"`
	Teams     []string      `json:"teams,omitempty"`
	Asked     []string      `json:"asked,omitempty"`
	Told      []string      `json:"told,omitempty"`
	Consumers int           `json:"consumers,omitempty"`
	People    []string      `json:"people,omitempty"`
	ChangeID  int64         `json:"change_id,omitempty"`
	Status    models.Status `json:"status,omitempty"`
	Revision  int64         `json:"revision,omitempty"`
	Tally     models.Tally  `json:"tally,omitzero"`
	Items     []models.Ref  `json:"items,omitempty"`
	URL       string        `json:"url,omitempty"`
	Text      string        `json:"text"`
}

func (n *Notifier) sendWebhook(ctx context.Context, endpoint models.Endpoint, m message) error {
	body, err := json.Marshal(newWebhookPayload(n.replica.Identity(), m))
	if err != nil {
		return fmt.Errorf("encode the message: %w", err)
	}
	header, err := signedHeader(endpoint.Secret, m.MessageID, body)
	if err != nil {
		return fmt.Errorf("sign the message: %w", err)
	}
	_, err = n.post(ctx, endpoint.URL, header, body)
	return err
}

func newWebhookPayload(registryID string, m message) webhookPayload {
	event := &m.Notification
	return webhookPayload{
		Type:      event.Topic,
		Timestamp: event.At,
		Data: webhookData{
			Registry:  registryID,
			Actor:     event.Actor,
			Title:     event.Title,
			Detail:    m.detail,
			Teams:     event.Teams,
			Asked:     event.Asked,
			Told:      event.Told,
			Consumers: event.Consumers,
			People:    event.People,
			ChangeID:  event.ChangeID,
			Status:    event.Status,
			Revision:  event.Revision,
			Tally:     event.Tally,
			Items:     event.Items,
			URL:       m.link,
			Text:      m.text(),
		},
	}
}

// signedHeader returns the three headers of Standard Webhooks.
func signedHeader(secret, messageID string, body []byte) (http.Header, error) {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(messageID, now, body)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, messageID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return header, nil
}
