package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// remark is the body of a step that can carry a comment.
type remark struct {
	Comment string `json:"comment,omitempty"`
}

// changePartParams page through a list that belongs to a change.
type changePartParams struct {
	ByID
	Paging
}

type eventPage = models.Page[models.ChangeEvent]

func (s *server) reviewRoutes() {
	get(s, route{
		Pattern: "GET /changes/{id}/reviewers",
		ID:      "list-reviewers",
		Tag:     reviewTag,
		Summary: "Name a few people who can give each approval that a change still needs",
	}, s.reviewers)
	get(s, route{
		Pattern: "GET /changes/{id}/consumers",
		ID:      "list-consumers",
		Tag:     reviewTag,
		Summary: "List the other teams that read through a change, and why each is asked or only told",
	}, s.consumers)
	longList(s, route{
		Pattern: "GET /reviews",
		ID:      "list-reviews",
		Tag:     reviewTag,
		Summary: "List the changes that wait for your review",
	}, func(ctx context.Context, actor state.Actor, _ *Paging, w state.Window) (models.Page[models.Change], error) {
		return s.Registry.AwaitingReview(ctx, actor, w)
	})
	longList(s, route{
		Pattern: "GET /changes/{id}/conversation",
		ID:      "get-conversation",
		Tag:     reviewTag,
		Summary: "List what has happened to a change, oldest first",
	}, func(ctx context.Context, actor state.Actor, p *changePartParams, w state.Window) (eventPage, error) {
		return s.Browse.Conversation(ctx, actor, p.ID, w)
	})
	step(s, "submit", auth.Propose, "Send a draft or a rejected change to review",
		func(ctx context.Context, actor state.Actor, id int64, _ none) (*models.ChangeDetail, error) {
			return s.Registry.Submit(ctx, actor, id)
		})
	step(s, "comment", auth.Propose, "Comment on a change",
		func(ctx context.Context, actor state.Actor, id int64, body remark) (*models.ChangeDetail, error) {
			return s.Registry.Comment(ctx, actor, id, body.Comment)
		})
	step(s, "approve", auth.Review, "Approve the version of a change that you saw", s.Registry.Approve)
	step(s, "reject", auth.Review, "Reject the version of a change that you saw", s.Registry.Reject)
	step(s, "withdraw", auth.Read, "Close a change for good",
		func(ctx context.Context, actor state.Actor, id int64, body remark) (*models.ChangeDetail, error) {
			return s.Registry.Withdraw(ctx, actor, id, body.Comment)
		})
	step(s, "publish", auth.Propose, "Publish an approved change or, as an admin in an emergency, any open one",
		s.Registry.Publish)
}

const reviewTag = "Review"

// step adds the route that moves a change along by one verb.
func step[Body, Answer any](
	s *server, verb string, needs auth.Action, summary string,
	run func(context.Context, state.Actor, int64, Body) (Answer, error),
) {
	send(s, route{
		Pattern: "POST /changes/{id}/" + verb,
		ID:      verb + "-change",
		Guarded: true,
		Tag:     reviewTag,
		Summary: summary,
		Needs:   needs,
	}, func(ctx context.Context, actor state.Actor, p *ByID, body Body) (Answer, error) {
		return run(ctx, actor, p.ID, body)
	})
}

// changeReviewers has the names by team. A team that has approved is left out.
type changeReviewers struct {
	Teams map[string][]string `json:"teams"`
}

func (s *server) reviewers(ctx context.Context, actor state.Actor, p *ByID) (changeReviewers, error) {
	change, err := s.Registry.Change(ctx, actor, p.ID)
	if err != nil {
		return changeReviewers{}, err
	}
	byTeam, err := s.Browse.Reviewers(ctx, actor, change)
	return changeReviewers{Teams: byTeam}, err
}

func (s *server) consumers(
	ctx context.Context, actor state.Actor, p *changePartParams,
) (models.Page[models.Consumer], error) {
	change, err := s.Registry.Change(ctx, actor, p.ID)
	if err != nil {
		return models.Page[models.Consumer]{}, err
	}
	return pageOf(change.Consumers, p.Paging)
}
