package registry_test

import (
	"fmt"
	"strings"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// fleetLine writes each router by a pattern in which name, state and lag stand for themselves.
func (s *timedSite) fleetLine(pattern string) string {
	var lines []string
	for _, router := range assert.Must(s.Fleet(s.t.Context(), s.Viewer, models.RouterFilter{},
		state.Window{}))(s.t).Items {
		lines = append(lines, strings.NewReplacer("name", router.Name, "state", string(router.State), "lag",
			fmt.Sprint(router.Lag)).Replace(pattern))
	}
	return strings.Join(lines, ", ")
}
