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
	candidates := possibleReviewers(c.Directory, change.Authors)
	for _, approval := range change.Approvals {
		if !approval.Met() {
			byTeam[approval.Team] = reviewersFor(c.Directory, approval, candidates)
		}
	}
	return byTeam, nil
}

// possibleReviewers lists the people who review for some team, and wrote no part of the change.
func possibleReviewers(directory *auth.Directory, authors []string) []string {
	var names []string
	for _, user := range directory.Users() {
		isSecondPerson := !user.Service && !slices.Contains(authors, user.Name)
		if isSecondPerson && directory.Can(user.Name, auth.Review, auth.Anywhere) {
			names = append(names, user.Name)
		}
	}
	return names
}

// reviewersFor picks the first candidates who review for a team and have not approved yet.
func reviewersFor(directory *auth.Directory, approval models.TeamApproval, candidates []string) []string {
	names := []string{}
	for _, name := range candidates {
		if !slices.Contains(approval.Approvers, name) && directory.Can(name, auth.Review, auth.In(approval.Team)) {
			names = append(names, name)
		}
		if len(names) == reviewersNamed {
			break
		}
	}
	return names
}
