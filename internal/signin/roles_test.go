package signin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func rules(t *testing.T, texts ...string) signin.Rules {
	t.Helper()
	parsed := make(signin.Rules, len(texts))
	for i, text := range texts {
		assert.NoError(t, parsed[i].UnmarshalText([]byte(text)))
	}
	return parsed
}

func TestGroupsGiveRoles(t *testing.T) {
	all := rules(t, "*=viewer", "cn=leads,ou=ads=Reviewer@Ads", "fr-*-owners=owner@*", "ops*=admin")
	for groups, want := range map[string]string{
		"":                                 "[viewer]",
		"cn=leads,ou=ads":                  "[reviewer@ads viewer]",
		"cn=leads,ou=ads2 CN=leads,ou=ads": "[viewer]",
		"fr-推荐-owners fr-Risk-owners":      "[owner@risk owner@推荐 viewer]",
		"fr--owners fr-owners fr-/-owners": "[viewer]",
		"ops-1 ops-2 devops":               "[admin viewer]",
	} {
		roles := all.Roles(strings.Fields(groups))
		assert.Equal(t, fmt.Sprint(roles), want)
	}
	for _, bad := range []string{"admin", " =admin", "g=root", "g=owner@*", "*-*=owner", "*=owner@a@*", "g=owner@"} {
		err := new(signin.Rule).UnmarshalText([]byte(bad))
		assert.True(t, err != nil, "%q passed", bad)
	}
}
