package models

// TeamsBy says how an [Organising] finds the teams of items.
type TeamsBy string

// The ways to find teams. Without one, only [Organising.Rest] moves anything.
const (
	TeamsBySource TeamsBy = "source"
	TeamsByRange  TeamsBy = "range"
	TeamsByColumn TeamsBy = "column"
)

// The values of [Organising.NamesFrom] and [Organising.DescriptionsFrom] that name no column.
const (
	FromNothing = "-"
	FromField   = "field" // for names only
)

// Organising says where names, descriptions and teams come from. It fills in only what is empty, and moves only
// what is in the default team. The zero Organising proposes names and descriptions.
type Organising struct {
	// NamesFrom and DescriptionsFrom name one of the site's columns. Where it is empty or missing, featreg chooses.
	NamesFrom        string `json:"names_from,omitempty"`
	DescriptionsFrom string `json:"descriptions_from,omitempty"`

	TeamsBy    TeamsBy `json:"teams_by,omitempty" enum:"source,range,column"`
	TeamColumn string  `json:"team_column,omitempty"`
	// Teams gives a team by a data source's id or name, by a range of feature ids, or by a value of the column.
	Teams map[string]string `json:"teams,omitempty"`
	// Rest is the team of the items for which nothing else gives one.
	Rest string `json:"rest,omitempty"`
}

// Assignment is what an [Organising] gives one item. What it leaves as it is, is empty.
type Assignment struct {
	Ref
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Team        string `json:"team,omitempty"`
}

// OrganiseTally counts what an [Organising] gives.
type OrganiseTally struct {
	Names        int `json:"names"`
	Descriptions int `json:"descriptions"`
	// Teams counts the items that move to each team.
	Teams map[string]int `json:"teams"`
}

// TeamGroup is a data source, a range of ids or a value of a column, which can be given a team.
type TeamGroup struct {
	// Match is its key in [Organising.Teams].
	Match string `json:"match"`
	Label string `json:"label,omitempty"`
	Items int    `json:"items"`
	Team  string `json:"team,omitempty"`
}

// OrganisePlan is a page of what an [Organising] would do.
type OrganisePlan struct {
	Page[Assignment]
	Tally OrganiseTally `json:"tally"`
	// Groups are the largest of those that have items in the default team.
	Groups []TeamGroup `json:"groups"`
	// Later counts the items that do not fit into one change, and wait for the next.
	Later int  `json:"later,omitempty"`
	Seen  Seen `json:"seen"`
}

// MendFilter picks the items to mend. Zero fields do not filter.
type MendFilter struct {
	Kind Kind   `json:"kind,omitempty"`
	Team string `json:"team,omitempty"`
	// Items are ids or names, and need a Kind.
	Items []string `json:"items,omitempty"`
}

// Mend is the one right answer to some problems of an item.
type Mend struct {
	Ref
	Problems []Problem   `json:"problems"`
	Diff     []FieldDiff `json:"diff"`
}

// MendPlan is a page of mends.
type MendPlan struct {
	Page[Mend]
	Seen Seen `json:"seen"`
}

// SeenOfMends is the code of some mends, which may be just one of a plan's.
func SeenOfMends(mends ...Mend) Seen { return SeenOf(mends) }
