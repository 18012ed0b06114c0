package site

import (
	"fmt"

	"github.com/featreg/featreg/models"
)

// SharedSource puts source 1, of the team platform, under some features. They belong to the teams team-0, team-1
// and so on, in turn.
func SharedSource(features, teams int) []models.Op {
	const sourceJSON = `{"team":"platform","source_type":3,"source_config":{"clientId":"old"}}`
	const featureJSON = `{"team":"team-%d","source_id":1,"feature_config":{"field":"f%d"}}`
	ops := []models.Op{Put(models.Datasource, 1, sourceJSON)}
	for i := range features {
		ops = append(ops, Put(models.Feature, FirstFeature+int64(i), fmt.Sprintf(featureJSON, i%teams, i)))
	}
	return ops
}

// MoveSharedSource gives the source of [SharedSource] another client.
func MoveSharedSource(clientID string) models.Op {
	return Put(models.Datasource, 1, fmt.Sprintf(`{"source_config":{"clientId":%q}}`, clientID))
}
