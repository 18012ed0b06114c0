package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

// remark is the body of a step that can carry a comment.
type remark struct {
	Comment string `json:"comment,omitempty"`
}

type conversationParams struct {
	ByID
	Paging
}

type eventPage = models.Page[models.ChangeEvent]

func (s *server) reviewRoutes() {
	longList(s, route{
		Pattern: "GET /reviews", ID: "list-reviews", Tag: reviewTag, Summary: "List the changes that wait for your review",
	}, func(ctx context.Context, actor registry.Actor, _ *Paging, w registry.Window) (models.Page[models.Change], error) {
		return s.reg.AwaitingReview(ctx, actor, w)
	})
	longList(s, route{
		Pattern: "GET /changes/{id}/conversation", ID: "get-conversation", Tag: reviewTag,
		Summary: "List what has happened to a change, oldest first",
	}, func(ctx context.Context, actor registry.Actor, p *conversationParams, w registry.Window) (eventPage, error) {
		return s.reg.Conversation(ctx, actor, p.ID, w)
	})
	step(s, "submit", auth.Propose, "Send a draft or a rejected change to review",
		func(ctx context.Context, actor registry.Actor, id int64, _ none) (*models.ChangeDetail, error) {
			return s.reg.Submit(ctx, actor, id)
		})
	step(s, "comment", auth.Propose, "Comment on a change",
		func(ctx context.Context, actor registry.Actor, id int64, body remark) (*models.ChangeDetail, error) {
			return s.reg.Comment(ctx, actor, id, body.Comment)
		})
	step(s, "approve", auth.Review, "Approve the version of a change that you saw", s.reg.Approve)
	step(s, "reject", auth.Review, "Reject the version of a change that you saw", s.reg.Reject)
	step(s, "withdraw", auth.Read, "Close a change for good",
		func(ctx context.Context, actor registry.Actor, id int64, body remark) (*models.ChangeDetail, error) {
			return s.reg.Withdraw(ctx, actor, id, body.Comment)
		})
	step(s, "publish", auth.Propose, "Publish an approved change or, as an admin in an emergency, any open one",
		s.reg.Publish)
}

const reviewTag = "Review"

// step adds the route that moves a change along by one verb.
func step[Body, Answer any](
	s *server, verb string, needs auth.Action, summary string,
	run func(context.Context, registry.Actor, int64, Body) (Answer, error),
) {
	send(s, route{Pattern: "POST /changes/{id}/" + verb, ID: verb + "-change", Tag: reviewTag, Summary: summary, Needs: needs},
		func(ctx context.Context, actor registry.Actor, p *ByID, body Body) (Answer, error) {
			return run(ctx, actor, p.ID, body)
		})
}
