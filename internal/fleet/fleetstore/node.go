package fleetstore

import (
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// Node is a row of featreg_nodes.
type Node struct {
	Name   string
	Status string // JSON: a models.NodeStatus, and the hash of its token
	SeenAt database.Millis
}

// FindNode returns a node's report, or nil.
func FindNode(tx *gorm.DB, name string) (*Node, error) {
	return store.First[Node](tx.Table("featreg_nodes").Where("name = ?", name))
}

// SaveNode stores a node's report, whether or not it has a row.
func SaveNode(tx *gorm.DB, node Node) error {
	onConflict := store.Upsert(tx, "name", "NEW", "status", "seen_at")
	insert := "INSERT INTO featreg_nodes (name, status, seen_at) VALUES (?, ?, ?) " + onConflict
	return database.Exec(tx, insert, node.Name, node.Status, int64(node.SeenAt))
}

// DeleteNodes deletes the reports of some nodes.
func DeleteNodes(tx *gorm.DB, names ...string) error {
	return store.ExecAmong(tx, "DELETE FROM featreg_nodes WHERE name IN", names)
}

// PurgeNodes deletes the nodes that fell silent before a time.
func PurgeNodes(tx *gorm.DB, silentBefore database.Millis) error {
	return database.Exec(tx, "DELETE FROM featreg_nodes WHERE seen_at < ?", int64(silentBefore))
}

// NodesBytes sums up the lengths of all reports. One that is shorter than leastBytes counts as that long.
func NodesBytes(tx *gorm.DB, leastBytes int) (bytes int, err error) {
	length := "MAX(LENGTH(CAST(status AS BLOB)), ?)"
	if tx.Name() == string(database.MySQL) {
		length = "GREATEST(LENGTH(status), ?)"
	}
	err = tx.Raw("SELECT COALESCE(SUM("+length+"), 0) FROM featreg_nodes", leastBytes).Scan(&bytes).Error
	return bytes, err
}

// Nodes returns the nodes that have reported since a time.
func Nodes(tx *gorm.DB, since database.Millis) (nodes []Node, err error) {
	err = tx.Raw("SELECT name, status, seen_at FROM featreg_nodes WHERE seen_at >= ?", int64(since)).Scan(&nodes).Error
	return nodes, err
}
