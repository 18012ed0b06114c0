package models

import (
	"slices"
	"strings"
	"time"
)

// Role is a set of things that someone may do.
type Role string

// The roles. Each of the first four includes the one before it.
const (
	RoleViewer   Role = "viewer"
	RoleOwner    Role = "owner"
	RoleReviewer Role = "reviewer"
	RoleAdmin    Role = "admin"
	RoleRouter   Role = "router"
)

// Roles lists every role.
func Roles() []Role { return []Role{RoleViewer, RoleOwner, RoleReviewer, RoleAdmin, RoleRouter} }

// Grant is a role held in one team, as in "reviewer@ads", or in all, as in "reviewer".
type Grant string

// ParseGrant returns the one spelling of a grant.
func ParseGrant(text string) (Grant, error) {
	name, team, inTeam := strings.Cut(strings.TrimSpace(text), "@")
	role := Role(strings.ToLower(name))
	if !slices.Contains(Roles(), role) {
		return "", RefuseField("roles", "%q is not a role; use viewer, owner, reviewer, admin or router", name)
	}
	if !inTeam {
		return Grant(role), nil
	}
	handle, ok := Handle(team)
	if !ok {
		return "", RefuseField("roles", "%s", NotAHandle(team))
	}
	return Grant(string(role) + "@" + handle), nil
}

// Split returns the grant's role and its team, which is "" for all teams.
func (g Grant) Split() (Role, string) {
	role, team, _ := strings.Cut(string(g), "@")
	return Role(role), team
}

// User is a person or a service account.
type User struct {
	Name        string  `json:"name"`
	DisplayName string  `json:"display_name"`
	Email       string  `json:"email"`
	Service     bool    `json:"service"`
	Disabled    bool    `json:"disabled"`
	Roles       []Grant `json:"roles"`
	// GroupRoles come from the person's OIDC or LDAP groups, and cannot be edited here.
	GroupRoles []Grant   `json:"group_roles,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	// Seen is given by REST. Sent back as the parameter "seen", it keeps a write from undoing someone else's.
	Seen Seen `json:"seen,omitempty" readOnly:"true"`
}

// AllRoles returns the roles that admins gave, and those that groups give.
func (u User) AllRoles() []Grant {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.Roles, u.GroupRoles))))
}

// NewUser asks for a user to be added.
type NewUser struct {
	Name        string  `json:"name"`
	DisplayName string  `json:"display_name,omitempty"`
	Email       string  `json:"email,omitempty"`
	Service     bool    `json:"service,omitempty"`
	Roles       []Grant `json:"roles"`
	// Password may be empty: such a person cannot sign in until one is set.
	Password string `json:"password,omitempty"`
}

// UserUpdate changes the fields of a user that are not nil.
type UserUpdate struct {
	DisplayName *string `json:"display_name,omitempty"`
	Email       *string `json:"email,omitempty"`
	Disabled    *bool   `json:"disabled,omitempty"`
	Roles       []Grant `json:"roles,omitzero"`
	Password    *string `json:"password,omitempty"`
}

// Team owns items, and decides how their changes are reviewed.
type Team struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Policy      Policy `json:"policy"`
	// Seen is as in [User].
	Seen Seen `json:"seen,omitempty" readOnly:"true"`
}

// Policy is a team's terms for review, and for its new items.
type Policy struct {
	Approvals int `json:"approvals"`
	// RiskyApprovals applies instead to a change that deletes an item or alters what one reads.
	RiskyApprovals int `json:"risky_approvals"`
	// LiveRead keeps anyone from approving until a live read has found a value through each edited item.
	LiveRead bool `json:"require_live_read,omitempty"`
	// Replay keeps a change from being published while an item that the team has a part in is untested.
	Replay bool `json:"require_replay,omitempty"`
	// OnlyTold has the team told, and not asked, when another team alters something that it reads through.
	OnlyTold bool `json:"only_told,omitempty"`
	// IDRange, unless it is zero, is where its new items of each kind get their ids, if their authors give none.
	IDRange IDRange `json:"id_range,omitzero"`
}

// DefaultPolicy is a new team's policy.
func DefaultPolicy() Policy { return Policy{Approvals: 1, RiskyApprovals: 1} }

// Token describes an API token. Its secret is shown once, when it is made.
type Token struct {
	ID        int64     `json:"id"`
	User      string    `json:"user"`
	Label     string    `json:"label"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Secret    string    `json:"secret,omitempty"`
}

// NewToken asks for an API token.
type NewToken struct {
	User      string    `json:"user,omitempty"` // the caller, if empty
	Label     string    `json:"label,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// AuditEntry records one thing that someone did.
type AuditEntry struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Address string    `json:"address,omitempty"`
	Action  string    `json:"action"`  // such as "change.approved"
	Subject string    `json:"subject"` // such as "change/12"
	Detail  string    `json:"detail,omitempty"`
}

// MapFunc is a name that map_func may take: one in use, or one that an admin listed.
type MapFunc struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Listed      bool   `json:"listed"`
	// Retired names get a warning when a change starts to use them.
	Retired bool `json:"retired"`
	Uses    int  `json:"uses"`
	// Seen is as in [User].
	Seen Seen `json:"seen,omitempty" readOnly:"true"`
}
