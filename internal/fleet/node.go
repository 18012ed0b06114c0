package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ReportNode takes a feature node's word for how far it is behind Kafka.
func (s *Service) ReportNode(ctx context.Context, actor state.Actor, status models.NodeStatus) error {
	if err := s.replica.Authorize(actor, auth.ReadFeed, auth.Anywhere); err != nil {
		return err
	}
	if err := checkNodeStatus(status); err != nil {
		return err
	}
	status.Fault = presentable(status.Fault)
	status.Rebuilding = presentable(status.Rebuilding)
	report := nodeReport{NodeStatus: status, Token: actor.Token()}
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error { return s.saveNode(db, report) })
}

// nodeReport is what featreg_nodes holds as the status.
type nodeReport struct {
	models.NodeStatus
	// Token is the hash of the API token that the report came with.
	Token string `json:"token,omitempty"`
}

func nodeReportOf(row fleetstore.Node) (report nodeReport, err error) {
	if err := json.Unmarshal([]byte(row.Status), &report); err != nil {
		return report, fmt.Errorf("read the report of the node %s: %w", row.Name, err)
	}
	return report, nil
}

// leastNodeBytes is what even the shortest report counts for, so that no more than [MaxNodes] fit.
const leastNodeBytes = maxNodesBytes / MaxNodes

func nodeBytes(row fleetstore.Node) int { return max(len(row.Status), leastNodeBytes) }

func isSilent(row fleetstore.Node, now time.Time) bool {
	return now.Sub(row.SeenAt.Time()) > models.RouterSilence
}

func (s *Service) saveNode(db *gorm.DB, report nodeReport) error {
	now := s.replica.Now()
	last, err := fleetstore.FindNode(db, report.Name)
	if err != nil {
		return fmt.Errorf("look up the node %s: %w", report.Name, err)
	}
	if last != nil && !isSilent(*last, now) {
		held, err := nodeReportOf(*last)
		if err != nil {
			return err
		}
		if isAnotherValidToken(s.replica.View(), held.Token, report.Token, now) {
			return errNameTaken(report.Name)
		}
	}
	if report.Stopped {
		return fleetstore.DeleteNodes(db, report.Name)
	}
	encoded, err := json.Marshal(report)
	if err != nil {
		return fmt.Errorf("encode the report of the node %s: %w", report.Name, err)
	}
	row := fleetstore.Node{Name: report.Name, Status: string(encoded), SeenAt: database.MillisOf(now)}
	if err := fleetstore.SaveNode(db, row); err != nil {
		return fmt.Errorf("save the report of the node %s: %w", report.Name, err)
	}
	if last != nil && nodeBytes(row) <= nodeBytes(*last) {
		return nil
	}
	return makeRoomForNodes(db, now)
}

// makeRoomForNodes forgets those that are long gone, and then others until the rest fit.
func makeRoomForNodes(db *gorm.DB, now time.Time) error {
	if err := fleetstore.PurgeNodes(db, database.MillisOf(now.Add(-silentNodeListed))); err != nil {
		return fmt.Errorf("forget nodes that are gone: %w", err)
	}
	bytes, err := fleetstore.NodesBytes(db, leastNodeBytes)
	if err != nil {
		return fmt.Errorf("measure nodes' reports: %w", err)
	}
	if bytes <= MaxNodes*leastNodeBytes {
		return nil
	}
	rows, err := fleetstore.Nodes(db, 0)
	if err != nil {
		return fmt.Errorf("load nodes' reports: %w", err)
	}
	occupants := make([]occupant, len(rows))
	for i, row := range rows {
		report, err := nodeReportOf(row)
		if err != nil {
			return err
		}
		node := occupant{name: row.Name, token: report.Token, bytes: nodeBytes(row), seenAt: row.SeenAt}
		node.worth = worthSteady
		if isSilent(row, now) {
			node.worth = worthGone
		}
		occupants[i] = node
	}
	return fleetstore.DeleteNodes(db, crowdedOut(occupants, maxNodesBytes)...)
}

func checkNodeStatus(status models.NodeStatus) error {
	messages := min(status.Lag, status.Applied, status.Malformed, status.Empty, status.Missed)
	if min(messages, status.Rebuilds, status.Unconfirmed, status.DiskBytes) < 0 {
		return models.Refuse(models.Invalid, "a node's counts cannot be negative")
	}
	identity := models.RouterIdentity{Name: status.Name}
	if err := identity.Check(); err != nil {
		return err
	}
	if err := models.CheckField("version", status.Version, models.MaxRouterNameChars); err != nil {
		return err
	}
	return models.CheckField("topic", status.Topic, models.MaxNodeTopicChars)
}

// Nodes lists the feature nodes that report to any replica, the furthest behind first.
// Callers must not modify the list.
func (s *Service) Nodes(ctx context.Context, actor state.Actor) ([]models.Node, error) {
	if _, err := s.replica.Read(ctx, actor); err != nil {
		return nil, err
	}
	return s.AllNodes(ctx)
}

// AllNodes is [Service.Nodes] for other use cases, which have authorised their actor.
func (s *Service) AllNodes(ctx context.Context) ([]models.Node, error) {
	return s.nodeList.Get(ctx, func() ([]models.Node, error) { return s.loadNodes(ctx) })
}

func (s *Service) loadNodes(ctx context.Context) ([]models.Node, error) {
	now := s.replica.Now()
	since := database.MillisOf(now.Add(-silentNodeListed))
	rows, err := fleetstore.Nodes(s.replica.DB().WithContext(ctx), since)
	if err != nil {
		return nil, fmt.Errorf("load nodes' reports: %w", err)
	}
	nodes := make([]models.Node, len(rows))
	for i, row := range rows {
		report, err := nodeReportOf(row)
		if err != nil {
			return nil, err
		}
		nodes[i] = models.Node{
			NodeStatus:  report.NodeStatus,
			LastContact: row.SeenAt.Time(),
			Silent:      isSilent(row, now),
		}
	}
	slices.SortFunc(nodes, func(a, b models.Node) int {
		return cmp.Or(cmp.Compare(b.Lag, a.Lag), cmp.Compare(a.Name, b.Name))
	})
	return nodes, nil
}
