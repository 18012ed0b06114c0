// Package signin asks OIDC and LDAP providers who someone is, and turns their groups into
// roles. Whether that person gets in, and as which user, is for the registry to say.
package signin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Rule gives a role to the members of a group, as in "ads-leads=reviewer@ads".
//
// One * in the group matches any text, and a team of * stands for that text, as in
// "featreg-*-owners=owner@*". The group * alone is everyone, even with no groups.
type Rule struct {
	before, after string // the group's name, around any *
	wild          bool
	grant         models.Grant
	teamFromGroup bool
}

// UnmarshalText checks an operator's flag.
func (r *Rule) UnmarshalText(text []byte) (err error) {
	at := strings.LastIndex(string(text), "=") // a group's name may hold one
	if at < 0 || strings.TrimSpace(string(text[:at])) == "" {
		return fmt.Errorf("%q is not GROUP=ROLE or GROUP=ROLE@TEAM", text)
	}
	r.before, r.after, r.wild = strings.Cut(strings.TrimSpace(string(text[:at])), "*")
	var grant string
	grant, r.teamFromGroup = strings.CutSuffix(strings.TrimSpace(string(text[at+1:])), "@*")
	if strings.Contains(r.after, "*") || r.teamFromGroup && (!r.wild || strings.Contains(grant, "@")) {
		return fmt.Errorf("%q: a group may have one *, and only then can the team be *", text)
	}
	r.grant, err = models.ParseGrant(grant)
	return err
}

// apply returns the role that the rule gives a group's members, or "".
func (r Rule) apply(group string) models.Grant {
	rest, begins := strings.CutPrefix(group, r.before)
	middle, ends := strings.CutSuffix(rest, r.after)
	switch {
	case !begins || !ends || !r.wild && middle != "":
		return ""
	case !r.teamFromGroup:
		return r.grant
	}
	if team, ok := models.Handle(middle); ok {
		return r.grant + "@" + models.Grant(team)
	}
	return ""
}

// Rules are all that one provider's groups give.
type Rules []Rule

// Roles returns what the member of some groups gets, sorted.
func (rules Rules) Roles(groups []string) []models.Grant {
	var roles []models.Grant
	groups = append(slices.Clone(groups), "") // which only * matches
	for _, rule := range rules {
		for _, group := range groups {
			if role := rule.apply(group); role != "" {
				roles = append(roles, role)
			}
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

// lowered returns the rules for groups whose names are in lower case.
func (rules Rules) lowered() Rules {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		rules[i].before, rules[i].after = strings.ToLower(rule.before), strings.ToLower(rule.after)
	}
	return rules
}
