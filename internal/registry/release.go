package registry

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// release gives edits the next revision. It writes that into their After items, so those must not be
// shared. The caller must audit the release.
func (tx *txn) release(release *store.Release, edits []models.Edit) error {
	tx.Next.Revision = tx.State.Revision + 1
	tx.Next.ReleaseStamp = store.NewStamp()
	release.Revision = tx.Next.Revision
	release.Stamp = tx.Next.ReleaseStamp
	release.Publisher = tx.Actor.Name
	release.PublishedAt = database.MillisOf(tx.Now)
	for _, edit := range edits {
		if edit.After != nil {
			edit.After.Revision = release.Revision
		}
	}
	cursor := tx.Cursor
	release.MetadataOnly = !slices.ContainsFunc(edits, models.Edit.TouchesRow)
	if !release.MetadataOnly {
		cursor = models.Cursor{Revision: release.Revision, Digest: cursor.Digest + state.DigestChange(edits)}
	}
	release.FeedCursor = cursor.String()

	if err := tx.createTeams(release.Teams); err != nil {
		return err
	}
	if err := tx.abortCanariesBrokenBy(release, edits); err != nil {
		return err
	}
	return tx.AddRelease(release, edits)
}

// createTeams creates those of some teams that do not exist yet.
func (tx *txn) createTeams(names []string) error {
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, exists := tx.Directory.Team(name)
		return exists
	})
	if len(unknown) == 0 {
		return nil
	}
	tx.AccessChanged()
	if err := auth.EnsureTeams(tx.DB, unknown); err != nil {
		return fmt.Errorf("create the teams %q: %w", unknown, err)
	}
	return nil
}

func releaseSubject(revision int64) string { return "release/" + strconv.FormatInt(revision, 10) }

// releaseOwn records what featreg found in the tables. It writes nothing to them.
func (tx *txn) releaseOwn(origin models.Origin, title string, edits []models.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	teams, _ := teamsOf(edits)
	release := store.Release{Title: title, Origin: origin, Teams: teams, Tally: models.TallyOf(edits)}
	if err := tx.release(&release, edits); err != nil {
		return err
	}
	return tx.Audit("release."+string(origin), releaseSubject(release.Revision), title)
}
