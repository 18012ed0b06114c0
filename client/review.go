package client

import (
	"context"
	"iter"

	"github.com/featreg/featreg/models"
)

// AwaitingReview lists the changes that the caller's approval would help along.
func (c *Client) AwaitingReview(ctx context.Context) ([]models.Change, error) {
	return Collect(all[models.Change](ctx, c, "/reviews", nil))
}

// AwaitingReviewPage returns one page of [Client.AwaitingReview].
func (c *Client) AwaitingReviewPage(ctx context.Context, w Window) (models.Page[models.Change], error) {
	return page[models.Change](ctx, c, "/reviews", nil, w)
}

// Consumers yields the other teams that read through a change, each with why it is asked or only told.
func (c *Client) Consumers(ctx context.Context, id int64) iter.Seq2[models.Consumer, error] {
	return all[models.Consumer](ctx, c, changePath(id, "/consumers"), nil)
}

// Reviewers names, by team, a few people who can give an approval that a change still needs.
// A team that has approved is left out.
func (c *Client) Reviewers(ctx context.Context, id int64) (map[string][]string, error) {
	type reviewers struct {
		Teams map[string][]string `json:"teams"`
	}
	answer, err := get[reviewers](ctx, c, changePath(id, "/reviewers"), nil)
	return answer.Teams, err
}

// Conversation lists what has happened to a change, oldest first. It is all of [Client.Events].
func (c *Client) Conversation(ctx context.Context, id int64) ([]models.ChangeEvent, error) {
	return Collect(c.Events(ctx, id))
}

// Events yields what has happened to a change, oldest first.
func (c *Client) Events(ctx context.Context, id int64) iter.Seq2[models.ChangeEvent, error] {
	return all[models.ChangeEvent](ctx, c, changePath(id, "/conversation"), nil)
}

// Submit sends a draft, or a rejected change, to review.
func (c *Client) Submit(ctx context.Context, id int64) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, changePath(id, "/submit"), nil)
}

// Comment adds to a change's conversation.
func (c *Client) Comment(ctx context.Context, id int64, comment string) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, changePath(id, "/comment"), params{"comment": comment})
}

// Approve approves the version of a change that the review names.
func (c *Client) Approve(ctx context.Context, id int64, review models.Review) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, changePath(id, "/approve"), review)
}

// Reject turns down the version of a change that the review names.
func (c *Client) Reject(ctx context.Context, id int64, review models.Review) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, changePath(id, "/reject"), review)
}

// Withdraw closes a change for good. The comment may be empty.
func (c *Client) Withdraw(ctx context.Context, id int64, comment string) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, changePath(id, "/withdraw"), params{"comment": comment})
}

// Publish writes a change to the three tables, all of it or none.
func (c *Client) Publish(ctx context.Context, id int64, publication models.Publication) (models.Release, error) {
	return post[models.Release](ctx, c, changePath(id, "/publish"), publication)
}
