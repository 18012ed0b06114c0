package fleet

import "time"

// Limits on the fleet.
const (
	MaxRouters = 50_000
	MaxNodes   = 10_000

	maxFleetBytes       = 64 << 20   // what a replica spends on all routers' last reports
	maxNodesBytes       = 8 << 20    // all nodes' last reports, as JSON
	maxClientFilesBytes = 1536 << 10 // the names of one router's client files, as JSON

	// silentNodeListed is how long a node that has fallen silent stays listed.
	silentNodeListed = 24 * time.Hour
)
