package accounts_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestOnlyOneOfTheAdminsWhoAddATeamAtOnceSucceeds(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		replicas := []*site.Site{site.On(t, db, services.Config{}), site.On(t, db, services.Config{})}
		errs := make([]error, 6)
		var adding sync.WaitGroup
		for i := range errs {
			s := replicas[i%len(replicas)]
			team := models.Team{Name: "Ads", Description: fmt.Sprint("try ", i), Policy: models.DefaultPolicy()}
			adding.Go(func() { _, errs[i] = s.AddTeam(t.Context(), s.Admin, team) })
		}
		adding.Wait()

		added := 0
		for _, err := range errs {
			if err == nil {
				added++
				continue
			}
			assert.Refused(t, err, models.Invalid)
			assert.Contains(t, err.Error(), `there is a team "ads" already`)
		}
		assert.Equal(t, added, 1)
	})
}
