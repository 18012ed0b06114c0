package node

import (
	"context"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	reportPause   = 5 * time.Second
	reportTimeout = 3 * time.Second
)

// report tells the registry the node's status until ctx ends, and then that it has stopped.
func (n *Node) report(ctx context.Context) {
	failing := false
	send := func() {
		status := n.Status()
		status.Topic = models.Clip(status.Topic, models.MaxNodeTopicChars)
		status.Stopped = ctx.Err() != nil
		// Stopping does not cancel a report: a cancelled one could still arrive after the one that says "stopped".
		sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
		defer cancel()
		err := n.config.Registry.ReportNode(sending, status)
		if err != nil && !failing {
			n.config.Log.WarnContext(ctx, "cannot report to the registry", "error", err)
		}
		failing = err != nil
	}
	every(ctx, reportPause, send)
	send()
}
