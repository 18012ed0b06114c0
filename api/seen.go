package api

import (
	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// seenParam is the query parameter in which a write names the state that its caller saw.
const seenParam = "seen"

func describeSeen(operation *huma.Operation) {
	operation.Parameters = append(operation.Parameters, &huma.Param{
		Name:   seenParam,
		In:     "query",
		Schema: &huma.Schema{Type: huma.TypeString},
		Description: "The seen of the answer that you went by; for a revert, the revision that was then the latest. " +
			"If that state has moved, the answer is 409 and nothing is done.",
	})
}

// withSeen gives the actor the request's parameter. A route that would ignore it refuses it instead.
func withSeen(r *route, c echo.Context, actor state.Actor) (state.Actor, error) {
	if !r.takesKey() {
		return actor, nil // it writes nothing
	}
	seen := c.QueryParam(seenParam)
	if seen != "" && !r.Guarded {
		return actor, models.RefuseField(seenParam, "this call does not take the parameter %s", seenParam)
	}
	return actor.HavingSeen(models.Seen(seen)), nil
}

func seenUser(user models.User) models.User {
	user.Seen = models.SeenOf(user.Settings())
	return user
}

func seenTeam(team models.Team) models.Team {
	team.Seen = models.SeenOf(team)
	return team
}

func seenMapFunc(entry models.MapFunc) models.MapFunc {
	entry.Seen = models.SeenOfMapFunc(entry)
	return entry
}

func seenEndpoint(status models.EndpointStatus) models.EndpointStatus {
	status.Seen = models.SeenOf(status.Endpoint)
	return status
}

// eachSeen returns a copy of a list, in which each record has its code.
func eachSeen[Record any](records []Record, withCode func(Record) Record) []Record {
	coded := make([]Record, len(records))
	for i, record := range records {
		coded[i] = withCode(record)
	}
	return coded
}
