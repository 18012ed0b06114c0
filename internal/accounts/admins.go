package accounts

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// adminsNamed is enough people to find one who is at work.
const adminsNamed = 5

// WhomToAsk returns the names and addresses of a few people who can give the actor a role. Every user may ask.
func (s *Service) WhomToAsk(actor state.Actor) ([]models.User, error) {
	if _, err := s.Me(actor); err != nil {
		return nil, err
	}
	directory := s.replica.View().Directory
	var admins []models.User
	for _, user := range directory.Users() {
		if len(admins) == adminsNamed {
			break
		}
		if !user.Service && !user.Disabled && directory.Can(user.Name, auth.Manage, auth.Everywhere) {
			admins = append(admins, models.User{Name: user.Name, DisplayName: user.DisplayName, Email: user.Email})
		}
	}
	return admins, nil
}
