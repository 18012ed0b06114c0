package notify

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// wants reports whether a notification passes an endpoint's filters.
func wants(endpoint *models.Endpoint, n *models.Notification) bool {
	if !endpoint.Hears(n.Topic) {
		return false
	}
	if len(endpoint.Teams) == 0 || len(n.Teams) == 0 {
		return true
	}
	teams := slices.Concat(n.Teams, n.Asked, n.Told)
	return slices.ContainsFunc(teams, func(team string) bool { return slices.Contains(endpoint.Teams, team) })
}
