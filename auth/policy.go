package auth

import (
	"fmt"
	"sync"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"

	"github.com/featreg/featreg/models"
)

// Action is something that a role permits.
type Action string

// The actions.
const (
	Read     Action = "read"
	Propose  Action = "propose" // and publish once approved
	Review   Action = "review"
	Manage   Action = "manage" // people, teams, policy, webhooks and emergencies
	ReadFeed Action = "feed"
)

// Scope is where a permission must hold.
type Scope string

const (
	// Everywhere needs a role that is held in all teams.
	Everywhere Scope = "all"
	// Anywhere is met by a role in any one team.
	Anywhere Scope = "any"
)

// In is met by a role in that team, or in all.
func In(team string) Scope { return Scope("team:" + team) }

// casbinModel shares one set of role policies between teams, and tests the cheap term first.
const casbinModel = `
[request_definition]
r = user, scope, action

[policy_definition]
p = role, action

[role_definition]
g = _, _, _

[policy_effect]
e = some(where (p.eft == allow))

[matchers]
m = r.action == p.action && (g(r.user, p.role, r.scope) || g(r.user, p.role, "all"))
`

// actionsOf lists what a role permits.
func actionsOf(role models.Role) []Action {
	switch role {
	case models.RoleViewer:
		return []Action{Read}
	case models.RoleOwner:
		return []Action{Read, Propose}
	case models.RoleReviewer:
		return []Action{Read, Propose, Review}
	case models.RoleAdmin:
		return []Action{Read, Propose, Review, Manage}
	case models.RoleRouter:
		return []Action{ReadFeed}
	}
	return nil
}

// policy asks casbin each question once. Its rules never change, so the answers hold.
type policy struct {
	scopes  map[Scope]bool // those in which anyone holds a role
	answers sync.Map       // question → bool

	mu       sync.Mutex
	enforcer *casbin.Enforcer
}

type question struct {
	user   string
	action Action
	scope  Scope
}

// subject keeps a user called "admin" apart from the role, which casbin would take it for.
func subject(user string) string { return "user:" + user }

func newPolicy(users []models.User) (*policy, error) {
	enforcer, err := newEnforcer()
	if err != nil {
		return nil, fmt.Errorf("set up casbin: %w", err)
	}
	scopes := map[Scope]bool{Anywhere: true}
	var grants [][]string
	for _, user := range users {
		for _, grant := range user.AllRoles() {
			role, team := grant.Split()
			scope := Everywhere
			if team != "" {
				scope = In(team)
			}
			scopes[scope] = true
			grants = append(grants,
				[]string{subject(user.Name), string(role), string(scope)},
				[]string{subject(user.Name), string(role), string(Anywhere)})
		}
	}
	if _, err := enforcer.AddGroupingPoliciesEx(grants); err != nil {
		return nil, fmt.Errorf("give casbin the users' roles: %w", err)
	}
	return &policy{scopes: scopes, enforcer: enforcer}, nil
}

// newEnforcer knows what each role permits, and not yet who holds one.
func newEnforcer() (*casbin.Enforcer, error) {
	definition, err := model.NewModelFromString(casbinModel)
	if err != nil {
		return nil, err
	}
	enforcer, err := casbin.NewEnforcer(definition)
	if err != nil {
		return nil, err
	}
	var rules [][]string
	for _, role := range models.Roles() {
		for _, action := range actionsOf(role) {
			rules = append(rules, []string{string(role), string(action)})
		}
	}
	if _, err := enforcer.AddPolicies(rules); err != nil {
		return nil, err
	}
	return enforcer, nil
}

func (p *policy) allows(user string, action Action, scope Scope) bool {
	if !p.scopes[scope] {
		// In a team where nobody holds a role, only roles in all teams count. Asking about
		// those keeps made-up teams from growing the cache.
		scope = Everywhere
	}
	asked := question{user: user, action: action, scope: scope}
	if answer, known := p.answers.Load(asked); known {
		return answer.(bool)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	allowed, err := p.enforcer.Enforce(subject(user), string(scope), string(action))
	if err != nil {
		return false
	}
	p.answers.Store(asked, allowed)
	return allowed
}
