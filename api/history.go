package api

import (
	"context"
	"net/http"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ByRevision is the path parameter of a release.
type ByRevision struct {
	Revision int64 `path:"revision"`
}

type (
	releaseListParams struct {
		Flagged bool      `query:"flagged" doc:"Keeps the emergency releases that nobody has signed off."`
		Since   time.Time `query:"since"`
		Until   time.Time `query:"until" doc:"Releases at this time are left out."`
		Team    string    `query:"team" doc:"Keeps those that edited an item of this team."`
		Set     string    `query:"featureset" doc:"Keeps those that edited this feature set, or what it read through at the time. An id or a name."`
		Paging
	}
	releaseParams struct {
		ByRevision
		Brief bool `query:"brief" doc:"Leaves out the edits."`
	}
	releaseEditParams struct {
		ByRevision
		Paging
	}
	compareParams struct {
		From int64 `query:"from" required:"true" minimum:"0"`
		To   int64 `query:"to" minimum:"-1" default:"-1" doc:"-1 is the latest."`
		Paging
	}
	timeParams struct {
		At time.Time `query:"at" required:"true"`
	}

	releaseWithEdits struct {
		models.Release
		Edits []models.Edit `json:"edits,omitzero"`
	}
	editWithDiff struct {
		models.Edit
		Diff []models.FieldDiff `json:"diff"`
	}
	editPage = models.Page[editWithDiff]
)

func (s *server) historyRoutes() {
	const tag = "History"
	get(s, route{
		Pattern: "GET /releases",
		ID:      "list-releases",
		Tag:     tag,
		Summary: "List releases, newest first",
	}, func(ctx context.Context, actor state.Actor, p *releaseListParams) (models.Page[models.Release], error) {
		filter := browse.ReleaseFilter{Flagged: p.Flagged, Since: p.Since, Until: p.Until, Team: p.Team, Set: p.Set}
		return s.Browse.FindReleases(ctx, actor, filter, p.window())
	})
	get(s, route{
		Pattern: "GET /releases/{revision}",
		ID:      "get-release",
		Tag:     tag,
		Summary: "Get a release with each item before and after",
	}, func(ctx context.Context, actor state.Actor, p *releaseParams) (releaseWithEdits, error) {
		release, edits, err := s.Browse.Release(ctx, actor, p.Revision)
		if p.Brief {
			edits = nil
		}
		return releaseWithEdits{Release: release, Edits: edits}, err
	})
	get(s, route{
		Pattern: "GET /releases/{revision}/edits",
		ID:      "list-release-edits",
		Tag:     tag,
		Summary: "List a release's edits, a page at a time",
	}, func(ctx context.Context, actor state.Actor, p *releaseEditParams) (editPage, error) {
		_, edits, err := s.Browse.Release(ctx, actor, p.Revision)
		return p.edits(edits, err)
	})
	send(s, route{
		Pattern: "POST /releases/{revision}/revert",
		ID:      "revert-release",
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that undoes a release",
		Needs:   auth.Propose,
		Status:  http.StatusCreated,
	}, func(ctx context.Context, actor state.Actor, p *ByRevision, _ none) (*models.ChangeDetail, error) {
		return s.Registry.Revert(ctx, actor, p.Revision)
	})
	send(s, route{
		Pattern: "POST /releases/{revision}/sign-off",
		ID:      "sign-off-release",
		Tag:     tag,
		Summary: "Review an emergency release after the fact",
		Needs:   auth.Review,
	}, func(ctx context.Context, actor state.Actor, p *ByRevision, body remark) (models.Release, error) {
		return s.Registry.SignOff(ctx, actor, p.Revision, body.Comment)
	})
	get(s, route{
		Pattern: "GET /compare",
		ID:      "compare-revisions",
		Tag:     tag,
		Summary: "List the edits that lead from one revision to another",
	}, func(ctx context.Context, actor state.Actor, p *compareParams) (editPage, error) {
		return p.edits(s.Browse.Compare(ctx, actor, p.From, p.To))
	})
	get(s, route{
		Pattern: "GET /revision",
		ID:      "get-revision-at",
		Tag:     tag,
		Summary: "Find the revision that was the latest at a time",
	}, func(ctx context.Context, actor state.Actor, p *timeParams) (atRevision, error) {
		revision, err := s.Browse.RevisionAt(ctx, actor, p.At)
		return atRevision{Revision: revision}, err
	})
}

// edits returns a page of a use case's edits, each with its diff by field.
func (p Paging) edits(edits []models.Edit, err error) (editPage, error) {
	if err != nil {
		return editPage{}, err
	}
	page, err := pageOf(edits, p)
	if err != nil {
		return editPage{}, err
	}
	shown := make([]editWithDiff, len(page.Items))
	for i, edit := range page.Items {
		shown[i] = editWithDiff{Edit: edit, Diff: edit.Diff()}
	}
	return editPage{Items: shown, Total: page.Total, Next: page.Next}, nil
}
