package notify_test

import (
	"testing"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestTheTitleOfAMonitorsAlertIsInTheEndpointsLanguage(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	english, chinese := f.robots("en"), f.robots("zh")
	alert := models.Notification{Topic: models.TopicThresholdCrossed, Title: "node_lag: node-1", Path: paths.Monitor}
	enqueue := func(tx *state.Tx) error { return notify.Enqueue(tx.Call, alert) }
	assert.NoError(t, f.Write(t.Context(), state.System(), enqueue))
	assert.Contains(t, shownText(t, english[models.Slack].Await(1)[0]), "Threshold crossed: Lag of a node: node-1")
	assert.Contains(t, shownText(t, chinese[models.Slack].Await(1)[0]), "节点积压：node-1")
}
