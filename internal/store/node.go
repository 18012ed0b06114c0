package store

import (
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// Node is a row of featreg_nodes.
type Node struct {
	Name   string
	Status string // a models.NodeStatus as JSON
	SeenAt database.Millis
}

// UpdateNode replaces a node's report. It reports false if that changed no row.
func UpdateNode(tx *gorm.DB, node Node) (bool, error) {
	result := tx.Exec("UPDATE featreg_nodes SET status = ?, seen_at = ? WHERE name = ?", node.Status, int64(node.SeenAt), node.Name)
	return result.RowsAffected > 0, result.Error
}

// AddNode stores a node's report, whether or not it has a row.
func AddNode(tx *gorm.DB, node Node) error {
	return database.Exec(tx, "REPLACE INTO featreg_nodes (name, status, seen_at) VALUES (?, ?, ?)", node.Name, node.Status, int64(node.SeenAt))
}

// DeleteNode deletes a node's report, if there is one.
func DeleteNode(tx *gorm.DB, name string) error {
	return database.Exec(tx, "DELETE FROM featreg_nodes WHERE name = ?", name)
}

// PurgeNodes deletes the nodes that fell silent before a time, and counts the others.
func PurgeNodes(tx *gorm.DB, silentBefore database.Millis) (left int, err error) {
	if err := database.Exec(tx, "DELETE FROM featreg_nodes WHERE seen_at < ?", int64(silentBefore)); err != nil {
		return 0, err
	}
	err = tx.Raw("SELECT COUNT(*) FROM featreg_nodes").Scan(&left).Error
	return left, err
}

// Nodes returns the nodes that have reported since a time.
func Nodes(tx *gorm.DB, since database.Millis) (nodes []Node, err error) {
	err = tx.Raw("SELECT name, status, seen_at FROM featreg_nodes WHERE seen_at >= ?", int64(since)).Scan(&nodes).Error
	return nodes, err
}
