package models

// Label names the role in words. In English that is its own name.
func (r Role) Label() Message {
	switch r {
	case RoleViewer:
		return Say("viewer")
	case RoleOwner:
		return Say("owner")
	case RoleReviewer:
		return Say("reviewer")
	case RoleAdmin:
		return Say("admin")
	case RoleRouter:
		return Say("router")
	}
	return Verbatim(string(r))
}

// Label names the grant's role in words, with its team.
func (g Grant) Label() Message {
	role, team := g.Split()
	if team == "" {
		return role.Label()
	}
	return Say("%s@%s", role, team)
}
