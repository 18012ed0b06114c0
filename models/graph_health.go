package models

import "time"

// MaxGraphServers limits the servers of a Dgraph cluster that the monitor lists.
const MaxGraphServers = 100

// GraphHealth is what Dgraph last told the answering replica about itself.
type GraphHealth struct {
	// Address is the host and port of the Alpha that is asked.
	Address   string    `json:"address"`
	CheckedAt time.Time `json:"checked_at"`
	// Fault says why that Alpha takes no requests. There are no servers then.
	Fault string `json:"fault,omitempty"`
	// ClusterFault says why that Alpha is the only one of the servers, as when ACLs hide the others.
	ClusterFault string `json:"cluster_fault,omitempty"`
	// Servers has those that are unhealthy first.
	Servers []GraphServer `json:"servers"`
}

// GraphServer is one server of a Dgraph cluster. Of one that is unhealthy, only the address and group are known.
type GraphServer struct {
	Address string `json:"address"`
	// Group is 0 for a Zero, which coordinates the cluster. The other groups are of Alphas, which hold the data.
	Group   int  `json:"group"`
	Healthy bool `json:"healthy"`
	// Leader is set if it leads its group.
	Leader    bool      `json:"leader,omitempty"`
	Version   string    `json:"version,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	// Indexing names the predicates whose indexes are being built. Only the Alpha that is asked tells.
	Indexing []string `json:"indexing,omitempty"`
}
