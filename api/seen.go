package api

import (
	"net/url"

	"github.com/danielgtaylor/huma/v2"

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

// URL is the address as huma sees it. huma refuses any parameter that it does not parse itself, which is
// right for [seenParam] unless the route is guarded.
func (x *exchange) URL() url.URL {
	address := x.humaContext.URL()
	if x.guarded {
		query := address.Query()
		query.Del(seenParam)
		address.RawQuery = query.Encode()
	}
	return address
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
