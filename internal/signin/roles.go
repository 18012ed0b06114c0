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
	group string
	grant models.Grant
	// teamFromGroup is set for a team of *. The grant is then a role without a team.
	teamFromGroup bool
}

// UnmarshalText checks an operator's flag.
func (r *Rule) UnmarshalText(text []byte) error {
	rule := string(text)
	equals := strings.LastIndex(rule, "=") // the last, because a group's name may hold one too
	if equals < 0 || strings.TrimSpace(rule[:equals]) == "" {
		return fmt.Errorf("%q is not GROUP=ROLE or GROUP=ROLE@TEAM", rule)
	}
	group := strings.TrimSpace(rule[:equals])
	role, teamFromGroup := strings.CutSuffix(strings.TrimSpace(rule[equals+1:]), "@*")

	stars := strings.Count(group, "*")
	badTeam := teamFromGroup && (stars == 0 || strings.Contains(role, "@"))
	if stars > 1 || badTeam {
		return fmt.Errorf("%q: a group may have one *, and only then can the team be *", rule)
	}
	grant, err := models.ParseGrant(role)
	if err != nil {
		return err
	}
	*r = Rule{group: group, grant: grant, teamFromGroup: teamFromGroup}
	return nil
}

// isForEveryone reports whether the rule gives its role whatever someone's groups are.
func (r Rule) isForEveryone() bool { return r.group == "*" && !r.teamFromGroup }

// match reports whether the rule is about a group, and returns the part of its name that * stands for.
func (r Rule) match(group string) (starred string, ok bool) {
	prefix, suffix, hasStar := strings.Cut(r.group, "*")
	if !hasStar {
		return "", group == r.group
	}
	rest, ok := strings.CutPrefix(group, prefix)
	if !ok {
		return "", false
	}
	return strings.CutSuffix(rest, suffix)
}

// roleFor returns the role that the rule gives a group's members, if any.
func (r Rule) roleFor(group string) (models.Grant, bool) {
	starred, ok := r.match(group)
	if !ok {
		return "", false
	}
	if !r.teamFromGroup {
		return r.grant, true
	}
	team, ok := models.Handle(starred)
	if !ok {
		return "", false
	}
	return r.grant + "@" + models.Grant(team), true
}

// Rules are all that one provider's groups give.
type Rules []Rule

// Roles returns what the member of some groups gets, sorted.
func (rules Rules) Roles(groups []string) []models.Grant {
	var roles []models.Grant
	for _, rule := range rules {
		if rule.isForEveryone() {
			roles = append(roles, rule.grant)
			continue
		}
		for _, group := range groups {
			if role, ok := rule.roleFor(group); ok {
				roles = append(roles, role)
			}
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

// needGroups reports whether anyone's roles depend on their groups.
func (rules Rules) needGroups() bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool { return !rule.isForEveryone() })
}

// lowered returns the rules for groups whose names are in lower case.
func (rules Rules) lowered() Rules {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].group = strings.ToLower(rules[i].group)
	}
	return rules
}
