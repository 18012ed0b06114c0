package browse

import (
	"context"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// reviewersNamed is enough people to ask for one team's approval.
const reviewersNamed = 5

// Reviewers names, for each team that has yet to approve a change, a few people whose approval would count.
func (s *Service) Reviewers(
	ctx context.Context, actor state.Actor, change *models.ChangeDetail,
) (map[string][]string, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	byTeam := map[string][]string{}
	if !change.Status.IsOpen() {
		return byTeam, nil
	}
	for _, approval := range change.Approvals {
		if !approval.Met() {
			byTeam[approval.Team] = reviewersFor(c.Directory, approval, change.Authors)
		}
	}
	return byTeam, nil
}

// reviewersFor picks the first of a team's reviewers who have neither written the change nor approved it.
func reviewersFor(directory *auth.Directory, approval models.TeamApproval, authors []string) []string {
	names := []string{}
	for name := range directory.ReviewersOf(approval.Team) {
		if !slices.Contains(authors, name) && !slices.Contains(approval.Approvers, name) {
			names = append(names, name)
		}
		if len(names) == reviewersNamed {
			break
		}
	}
	return names
}
