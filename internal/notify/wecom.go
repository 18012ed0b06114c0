package notify

import (
	"context"

	"github.com/featreg/featreg/models"
)

// sendWeCom signs nothing: the key in the URL is WeCom's only secret.
func (n *Notifier) sendWeCom(ctx context.Context, endpoint models.Endpoint, m message) error {
	return n.callRobot(ctx, endpoint.URL, newRobotText(m))
}
