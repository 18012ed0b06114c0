package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// maxTopicChars is Kafka's limit on a topic's name.
const maxTopicChars = 249

// ReportNode takes a feature node's word for how far it is behind Kafka.
func (r *Registry) ReportNode(ctx context.Context, actor Actor, status models.NodeStatus) error {
	if err := r.Authorize(actor, auth.ReadFeed, auth.Anywhere); err != nil {
		return err
	}
	if err := checkNodeStatus(status); err != nil {
		return err
	}
	status.Fault = models.Clip(models.MaskText(status.Fault), models.MaxRefusalChars)
	encoded, err := json.Marshal(status)
	if err != nil {
		return err
	}
	now := r.Now()
	row := store.Node{Name: status.Name, Status: string(encoded), SeenAt: database.MillisOf(now)}
	return r.writeAside(ctx, func(db *gorm.DB) error {
		if status.Stopped {
			return store.DeleteNode(db, status.Name)
		}
		if known, err := store.UpdateNode(db, row); known || err != nil {
			return err
		}
		others, err := store.PurgeNodes(db, database.MillisOf(now.Add(-models.NodeMemory)))
		if err != nil {
			return err
		}
		if others >= models.MaxNodes {
			return models.Refuse(models.TooLarge, "%s feature nodes are reporting already, which is the limit", models.MaxNodes)
		}
		return store.AddNode(db, row)
	})
}

func checkNodeStatus(status models.NodeStatus) error {
	if min(status.Lag, status.Applied, status.Malformed, status.Missed, status.DiskBytes) < 0 {
		return models.Refuse(models.Invalid, "a node's counts cannot be negative")
	}
	identity := models.RouterIdentity{Name: status.Name}
	if err := identity.Check(); err != nil {
		return err
	}
	if err := models.CheckField("version", status.Version, models.MaxRouterNameChars); err != nil {
		return err
	}
	return models.CheckField("topic", status.Topic, maxTopicChars)
}

// Nodes lists the feature nodes that report to any replica, the furthest behind first.
func (r *Registry) Nodes(ctx context.Context, actor Actor) ([]models.Node, error) {
	if _, err := r.read(ctx, actor); err != nil {
		return nil, err
	}
	return r.nodes(ctx)
}

func (r *Registry) nodes(ctx context.Context) ([]models.Node, error) {
	now := r.Now()
	rows, err := store.Nodes(r.db.WithContext(ctx), database.MillisOf(now.Add(-models.NodeMemory)))
	if err != nil {
		return nil, err
	}
	nodes := make([]models.Node, len(rows))
	for i, row := range rows {
		nodes[i] = models.Node{LastContact: row.SeenAt.Time(), Silent: now.Sub(row.SeenAt.Time()) > models.RouterSilence}
		if err := json.Unmarshal([]byte(row.Status), &nodes[i].NodeStatus); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(nodes, func(a, b models.Node) int { return cmp.Or(cmp.Compare(b.Lag, a.Lag), cmp.Compare(a.Name, b.Name)) })
	return nodes, nil
}
