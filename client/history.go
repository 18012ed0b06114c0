package client

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/featreg/featreg/models"
)

func releasePath(revision int64, rest string) string {
	return fmt.Sprintf("/releases/%d%s", revision, rest)
}

// Releases yields releases, newest first: all, or only emergencies that await their review.
func (c *Client) Releases(ctx context.Context, flaggedOnly bool) iter.Seq2[models.Release, error] {
	return all[models.Release](ctx, c, "/releases", params{"flagged": flaggedOnly})
}

// ReleasePage returns one page of [Client.Releases].
func (c *Client) ReleasePage(ctx context.Context, flaggedOnly bool, w Window) (models.Page[models.Release], error) {
	return c.FindReleases(ctx, ReleaseFilter{Flagged: flaggedOnly}, w)
}

// ReleaseFilter picks releases. Zero fields do not filter.
type ReleaseFilter struct {
	// Flagged keeps the emergency releases that nobody has signed off.
	Flagged      bool
	Since, Until time.Time // Until is excluded
	// Team keeps those that edited an item of that team.
	Team string
	// Set, an id or a name, keeps those that edited a feature set or what it read through at the time.
	Set string
}

// FindReleases returns one page of the releases that match, newest first.
func (c *Client) FindReleases(ctx context.Context, f ReleaseFilter, w Window) (models.Page[models.Release], error) {
	filter := params{"flagged": f.Flagged, "since": f.Since, "until": f.Until, "team": f.Team, "featureset": f.Set}
	return page[models.Release](ctx, c, "/releases", filter, w)
}

// Release returns the release with a revision.
func (c *Client) Release(ctx context.Context, revision int64) (models.Release, error) {
	return get[models.Release](ctx, c, releasePath(revision, ""), params{"brief": true}.values())
}

// ReleaseEdits yields each item of a release, before and after.
func (c *Client) ReleaseEdits(ctx context.Context, revision int64) iter.Seq2[models.Edit, error] {
	return all[models.Edit](ctx, c, releasePath(revision, "/edits"), nil)
}

// Revert opens a change that undoes a release.
func (c *Client) Revert(ctx context.Context, revision int64) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, releasePath(revision, "/revert"), nil)
}

// SignOff reviews an emergency release after the fact, and clears its flag.
func (c *Client) SignOff(ctx context.Context, revision int64, comment string) (models.Release, error) {
	return post[models.Release](ctx, c, releasePath(revision, "/sign-off"), params{"comment": comment})
}

// Versions yields what each release did to an item, newest first.
func (c *Client) Versions(ctx context.Context, ref models.Ref) iter.Seq2[models.ItemVersion, error] {
	return all[models.ItemVersion](ctx, c, itemPath(ref)+"/versions", nil)
}

// VersionPage returns one page of [Client.Versions]. With upstream, it also has the releases that edited what the
// item read through at the time.
func (c *Client) VersionPage(
	ctx context.Context, ref models.Ref, upstream bool, w Window,
) (models.Page[models.ItemVersion], error) {
	return page[models.ItemVersion](ctx, c, itemPath(ref)+"/versions", params{"upstream": upstream}, w)
}

// RevertItem opens a change that takes one item back to what it was at a revision.
func (c *Client) RevertItem(ctx context.Context, ref models.Ref, revision int64) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, itemPath(ref)+"/revert", params{"revision": revision})
}

// Compare yields the edits that lead from one revision to another. Revision 0 is the empty catalog.
func (c *Client) Compare(ctx context.Context, from, to int64) iter.Seq2[models.Edit, error] {
	// As text, because a query leaves out the number 0.
	revisions := params{"from": strconv.FormatInt(from, 10), "to": strconv.FormatInt(to, 10)}
	return all[models.Edit](ctx, c, "/compare", revisions)
}

// RevisionAt returns the revision that was the latest at a time, or 0 if there was none.
func (c *Client) RevisionAt(ctx context.Context, at time.Time) (int64, error) {
	answer, err := get[models.Release](ctx, c, "/revision", params{"at": at}.values())
	return answer.Revision, err
}
