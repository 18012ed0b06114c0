package client

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

// ChangeFilter picks changes. Zero fields do not filter.
type ChangeFilter struct {
	Statuses []models.Status
	Author   string
	Team     string
	Text     string // in the title
	Item     models.Ref
}

func (f ChangeFilter) params() params {
	statuses := make([]string, len(f.Statuses))
	for i, status := range f.Statuses {
		statuses[i] = string(status)
	}
	return params{
		"status": strings.Join(statuses, ","),
		"author": f.Author,
		"team":   f.Team,
		"q":      f.Text,
		"kind":   f.Item.Kind,
		"id":     f.Item.ID,
	}
}

func changePath(id int64, rest string) string { return fmt.Sprintf("/changes/%d%s", id, rest) }

// Changes yields changes, newest first.
func (c *Client) Changes(ctx context.Context, filter ChangeFilter) iter.Seq2[models.Change, error] {
	return all[models.Change](ctx, c, "/changes", filter.params())
}

// ChangePage returns one page of [Client.Changes].
func (c *Client) ChangePage(ctx context.Context, filter ChangeFilter, w Window) (models.Page[models.Change], error) {
	return page[models.Change](ctx, c, "/changes", filter.params(), w)
}

// Change returns a change with its checks and approvals. Like every change that the
// client returns it has no Edits, which may be many: see [Client.Edits].
func (c *Client) Change(ctx context.Context, id int64) (*models.ChangeDetail, error) {
	return get[*models.ChangeDetail](ctx, c, changePath(id, ""), params{"brief": true}.values())
}

// AwaitChange returns a change once done accepts it. It looks again after each write to the registry.
func (c *Client) AwaitChange(
	ctx context.Context, id int64, done func(*models.ChangeDetail) bool,
) (*models.ChangeDetail, error) {
	const longPoll = 15 * time.Second // under the idle limit of common proxies
	seen := int64(-1)                 // no activity has this number, so the first call does not wait
	for {
		activity, err := c.Activity(ctx, seen, longPoll)
		if err != nil {
			return nil, err
		}
		seen = activity
		change, err := c.Change(ctx, id)
		if err != nil {
			return nil, err
		}
		if done(change) {
			return change, nil
		}
	}
}

// Ops returns a change's operations with their version, ready to be edited and given to [Client.Amend].
func (c *Client) Ops(ctx context.Context, id int64) (models.Amendment, error) {
	return get[models.Amendment](ctx, c, changePath(id, ""), nil)
}

// Edits yields each item of a change, before and after.
func (c *Client) Edits(ctx context.Context, id int64) iter.Seq2[models.Edit, error] {
	return c.ChangedSince(ctx, id, 0)
}

// ChangedSince yields what differs between an earlier version of a change and the current one.
func (c *Client) ChangedSince(ctx context.Context, id int64, version int) iter.Seq2[models.Edit, error] {
	return all[models.Edit](ctx, c, changePath(id, "/edits"), params{"since": version})
}

// Plan works out what operations would do, and saves nothing.
func (c *Client) Plan(ctx context.Context, ops []models.Op) (models.Plan, error) {
	return post[models.Plan](ctx, c, "/plan", params{"ops": ops})
}

// Propose opens a change, in review unless it is a draft.
func (c *Client) Propose(ctx context.Context, proposal models.Proposal) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, "/changes", proposal)
}

// Import is [Client.Propose], but if a change that does exactly the same is waiting, it returns that one.
func (c *Client) Import(ctx context.Context, proposal models.Proposal) (*models.ChangeDetail, error) {
	r := request{method: http.MethodPost, path: "/changes", query: params{"import": true}.values(), body: proposal}
	return call[*models.ChangeDetail](ctx, c, r)
}

// Amend edits a change, which voids its approvals.
func (c *Client) Amend(ctx context.Context, id int64, amendment models.Amendment) (*models.ChangeDetail, error) {
	return put[*models.ChangeDetail](ctx, c, changePath(id, ""), amendment)
}

// AmendAndDrop is [Client.Amend] with drop in place of the amendment's Drop, so that items can go by their names.
func (c *Client) AmendAndDrop(
	ctx context.Context, id int64, amendment models.Amendment, drop []models.NamedRef,
) (*models.ChangeDetail, error) {
	body := struct {
		models.Amendment
		Drop []models.NamedRef `json:"drop,omitempty"`
	}{Amendment: amendment, Drop: drop}
	return put[*models.ChangeDetail](ctx, c, changePath(id, ""), body)
}

// Rebase settles a change's conflicts by making its edits again on the items as they are now.
func (c *Client) Rebase(ctx context.Context, id int64, version int) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, changePath(id, "/rebase"), params{"version": version})
}

// Draft returns the caller's newest draft, or a [models.NotFound] error.
func (c *Client) Draft(ctx context.Context) (models.Change, error) {
	return get[models.Change](ctx, c, "/draft", nil)
}

// AddToDraft adds a proposal's operations to the caller's newest draft, or saves it as a new one.
func (c *Client) AddToDraft(ctx context.Context, proposal models.Proposal) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, "/draft", proposal)
}
