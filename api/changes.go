package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type (
	changeListParams struct {
		Statuses []models.Status `query:"status" enum:"draft,in_review,approved,published,rejected,withdrawn" doc:"One or more, with commas between."`
		Author   string          `query:"author"`
		Team     string          `query:"team"`
		Text     string          `query:"q" maxLength:"500" doc:"Text in the title."`
		Kind     models.Kind     `query:"kind" enum:"datasource,feature,registration,featureset" doc:"With id, keeps the changes to that item."`
		ID       string          `query:"id" default:"0" doc:"An id or a name."`
		Paging
	}
	proposeParams struct {
		Import bool `query:"import" doc:"If a change that does exactly the same is waiting, answer with that one."`
	}
	changeParams struct {
		ByID
		Brief bool `query:"brief" doc:"Leaves out the operations."`
	}
	changeEditParams struct {
		ByID
		Since int `query:"since" minimum:"1" doc:"Lists only what differs from this earlier version of the change."`
		Paging
	}

	operations struct {
		Ops []models.Op `json:"ops"`
	}
	// changeWithOps is a change with its operations, which a PUT can send back as they are.
	changeWithOps struct {
		models.ChangeDetail
		Ops lazyList[models.Op] `json:"ops,omitzero"`
	}
	// amendment is a [models.Amendment] that may drop items by their names.
	amendment struct {
		models.Amendment
		Drop []models.NamedRef `json:"drop,omitempty"`
	}
	seenVersion struct {
		Version int `json:"version"`
	}
)

func (s *server) changeRoutes() {
	const tag = "Changes"
	get(s, route{
		Pattern: "GET /changes",
		ID:      "list-changes",
		Tag:     tag,
		Summary: "List changes, newest first",
	}, s.changes)
	send(s, route{
		Pattern:     "POST /changes",
		ID:          "propose-change",
		Guarded:     true,
		Tag:         tag,
		Summary:     "Open a change",
		Description: "The change goes to review, or is refused if a check fails. With draft it is saved either way.",
		Status:      http.StatusCreated,
		MaxBody:     maxLargeBody,
		Needs:       auth.Propose,
	}, func(
		ctx context.Context, actor state.Actor, p *proposeParams, proposal models.Proposal,
	) (*models.ChangeDetail, error) {
		if p.Import {
			return s.Registry.Import(ctx, actor, proposal)
		}
		return s.Registry.Propose(ctx, actor, proposal)
	})
	send(s, route{
		Pattern:    "POST /plan",
		ID:         "plan-change",
		Tag:        tag,
		Summary:    "Show what operations would do, and save nothing",
		MaxBody:    maxLargeBody,
		Repeatable: true,
	}, func(ctx context.Context, actor state.Actor, _ *none, body operations) (models.Plan, error) {
		return s.Registry.Plan(ctx, actor, body.Ops)
	})
	get(s, route{
		Pattern: "GET /changes/{id}",
		ID:      "get-change",
		Tag:     tag,
		Summary: "Get a change with its operations, checks and approvals",
	}, s.change)
	send(s, route{
		Pattern:     "PUT /changes/{id}",
		ID:          "amend-change",
		Tag:         tag,
		Summary:     "Edit a change",
		Description: "An edit voids the change's approvals. What is left out stays as it is.",
		MaxBody:     maxLargeBody,
		Needs:       auth.Propose,
	}, s.amend)
	get(s, route{
		Pattern: "GET /changes/{id}/edits",
		ID:      "list-change-edits",
		Tag:     tag,
		Summary: "List each item of a change, before and after",
	}, s.changeEdits)
	send(s, route{
		Pattern: "POST /changes/{id}/rebase",
		ID:      "rebase-change",
		Tag:     tag,
		Summary: "Make a change's edits again on the items as they are now",
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByID, seen seenVersion) (*models.ChangeDetail, error) {
		return s.Registry.Rebase(ctx, actor, p.ID, seen.Version)
	})
	get(s, route{
		Pattern: "GET /draft",
		ID:      "get-draft",
		Tag:     tag,
		Summary: "Get your newest draft",
	}, s.draft)
	send(s, route{
		Pattern: "POST /draft",
		ID:      "add-to-draft",
		Tag:     tag,
		Summary: "Add operations to your newest draft, or start one",
		Needs:   auth.Propose,
		MaxBody: maxLargeBody,
	}, func(ctx context.Context, actor state.Actor, _ *none, proposal models.Proposal) (*models.ChangeDetail, error) {
		return s.Registry.AddToDraft(ctx, actor, proposal)
	})
}

func (s *server) changes(
	ctx context.Context, actor state.Actor, p *changeListParams,
) (models.Page[models.Change], error) {
	filter := state.ChangeFilter{Statuses: p.Statuses, Author: p.Author, Team: p.Team, Text: p.Text}
	if p.Kind != "" {
		ref, err := s.Browse.Resolve(ctx, actor, p.Kind, p.ID, state.Latest)
		if err != nil {
			return models.Page[models.Change]{}, err
		}
		filter.Item = &ref
	} else if p.ID != "0" {
		return models.Page[models.Change]{}, models.RefuseField("kind", "%s is required", "kind")
	}
	return s.Registry.Changes(ctx, actor, filter, p.window())
}

func (s *server) change(ctx context.Context, actor state.Actor, p *changeParams) (changeWithOps, error) {
	detail, err := s.Registry.Change(ctx, actor, p.ID)
	if err != nil {
		return changeWithOps{}, err
	}
	answer := changeWithOps{ChangeDetail: *detail}
	if !p.Brief {
		answer.Ops = opsOf(detail.Edits)
	}
	return answer, nil
}

// opsOf makes one operation at a time. The readers of a large change share its edits, but would each hold
// their own operations.
func opsOf(edits []models.Edit) lazyList[models.Op] {
	return func(yield func(models.Op, error) bool) {
		for _, edit := range edits {
			if !yield(edit.Op(), nil) {
				return
			}
		}
	}
}

func (s *server) changeEdits(ctx context.Context, actor state.Actor, p *changeEditParams) (editPage, error) {
	if p.Since != 0 {
		return p.edits(s.Registry.ChangedSince(ctx, actor, p.ID, p.Since))
	}
	return p.edits(s.editsOf(ctx, actor, p.ID))
}

func (s *server) editsOf(ctx context.Context, actor state.Actor, change int64) ([]models.Edit, error) {
	detail, err := s.Registry.Change(ctx, actor, change)
	if err != nil {
		return nil, err
	}
	return detail.Edits, nil
}

func (s *server) amend(ctx context.Context, actor state.Actor, p *ByID, body amendment) (*models.ChangeDetail, error) {
	var edits []models.Edit
	var err error
	if slices.ContainsFunc(body.Drop, isNamed) {
		edits, err = s.editsOf(ctx, actor, p.ID)
		if err != nil {
			return nil, err
		}
	}
	body.Amendment.Drop, err = s.resolveAll(ctx, actor, body.Drop, edits)
	if err != nil {
		return nil, err
	}
	return s.Registry.Amend(ctx, actor, p.ID, body.Amendment)
}

func (s *server) draft(ctx context.Context, actor state.Actor, _ *none) (*models.Change, error) {
	draft, err := s.Registry.Draft(ctx, actor)
	if err != nil {
		return nil, err
	}
	if draft == nil {
		return nil, models.Refuse(models.NotFound, "you have no draft")
	}
	return draft, nil
}
