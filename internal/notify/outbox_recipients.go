package notify

import (
	"context"

	"github.com/featreg/featreg/internal/notify/notifystore"
)

// WaitingRecipients lists the people for whom an e-mail endpoint has a letter in its queue.
func (o Outbox) WaitingRecipients(ctx context.Context, endpointID int64) ([]string, error) {
	return notifystore.WaitingRecipients(o.replica.DB().WithContext(ctx), endpointID)
}
