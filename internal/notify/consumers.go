package notify

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// consumersNamed is how many asked teams, and how many told ones, a message names.
const consumersNamed = 20

// addConsumers has a notification concern the other teams that read through its change.
func addConsumers(c *state.Call, n *models.Notification, change *store.Change) {
	for consumer := range c.Consumers(change) {
		if consumer.OnlyTold == "" {
			n.Asked = append(n.Asked, consumer.Team)
		} else {
			n.Told = append(n.Told, consumer.Team)
		}
		n.Consumers++
	}
}

// withConsumersOf leaves a notification only those consumers that pass an endpoint's filter.
func withConsumersOf(endpoint *models.Endpoint, n models.Notification) models.Notification {
	if len(endpoint.Teams) == 0 {
		return n
	}
	isOther := func(team string) bool { return !slices.Contains(endpoint.Teams, team) }
	n.Asked = slices.DeleteFunc(slices.Clone(n.Asked), isOther)
	n.Told = slices.DeleteFunc(slices.Clone(n.Told), isOther)
	return n
}

// withFewConsumers keeps a notification small, however many teams read through its change.
func withFewConsumers(n models.Notification) models.Notification {
	n.Asked = n.Asked[:min(len(n.Asked), consumersNamed)]
	n.Told = n.Told[:min(len(n.Told), consumersNamed)]
	return n
}

// consumerFacts says why teams that own nothing in a change hear of it.
func consumerFacts(n *models.Notification) []models.Message {
	var lines []models.Message
	if len(n.Asked) > 0 {
		lines = append(lines, models.Say("Asked, because they read through it: %s", strings.Join(n.Asked, ", ")))
	}
	if len(n.Told) > 0 {
		lines = append(lines, models.Say("Told, because they read through it: %s", strings.Join(n.Told, ", ")))
	}
	if n.Consumers > len(n.Asked)+len(n.Told) {
		lines = append(lines, models.Say("Teams that read through it: %s", n.Consumers))
	}
	return lines
}

// ownersIn lists the people whose role of owner, or a higher one, names one of the teams.
func ownersIn(directory *auth.Directory, teams []string) []string {
	if len(teams) == 0 {
		return nil
	}
	wanted := make(map[string]bool, len(teams))
	for _, team := range teams {
		wanted[team] = true
	}
	isWanted := func(team string) bool { return wanted[team] }
	var names []string
	for _, user := range directory.Users() {
		if !user.Service && slices.ContainsFunc(directory.TeamsOf(user.Name, auth.Propose).Named, isWanted) {
			names = append(names, user.Name)
		}
	}
	return names
}
