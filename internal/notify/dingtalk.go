package notify

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/featreg/featreg/models"
)

func (n *Notifier) sendDingTalk(ctx context.Context, endpoint models.Endpoint, m message) error {
	address, err := url.Parse(endpoint.URL)
	if err != nil {
		return plainCause(err)
	}
	if endpoint.Secret != "" {
		timestamp := strconv.FormatInt(time.Now().UnixMilli(), 10)
		query := address.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", hmacSHA256(endpoint.Secret, timestamp+"\n"+endpoint.Secret))
		address.RawQuery = query.Encode()
	}
	return n.callRobot(ctx, address.String(), newRobotText(m))
}
