package changes

import (
	"context"
	"fmt"
	"strconv"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/edits"
	"github.com/featreg/featreg/views/ui"
)

// Change is what every tab of a change's page shows.
type Change struct {
	*models.ChangeDetail
	Tab      paths.Tab
	Timeline models.Timeline
	// Before is the event that the timeline leads up to, or 0 for the end of the conversation.
	Before int64
	// Reviewers names some people who can approve, for each team that still has to.
	Reviewers map[string][]string
	// Release is nil until the change is published.
	Release    *models.Release
	CanSignOff bool
	// Panels are further cards for the side column.
	Panels []templ.Component

	// Activity is the registry's count of writes from just before the change was read. The page waits for it to move.
	Activity int64
	// FleetVersion is set if a panel shows routers. The page then waits for their reports too.
	FleetVersion string
	// Seen is the version of the change at which the reader loaded the page. Their verdict is on that version.
	Seen int

	// Refusal is why the form that was just sent was not accepted, and Typed is what it held.
	Refusal *models.Error
	Typed   Remarks
}

// Remarks are the texts that can be typed on a change's page.
type Remarks struct {
	Comment string
	// Reason is for an emergency publish.
	Reason string
}

// How much the conversation shows of lists that have a tab of their own.
const (
	editsInConversation     = 5
	conflictsInConversation = 3
)

// path is where the form of an action on the change is posted.
func (v *Change) path(action string) string { return paths.Change(v.ID) + "/" + action }

// isClosed reports whether the change can no longer be edited or published.
func (v *Change) isClosed() bool {
	return v.Status == models.Published || v.Status == models.Withdrawn
}

func (v *Change) heading() string { return v.Title + " #" + ui.ID(v.ID) }

func (v *Change) tabs(ctx context.Context) []ui.Tab {
	var tabs []ui.Tab
	add := func(tab paths.Tab, label string, count int) {
		tabs = append(tabs, ui.Tab{
			Label:   label,
			Path:    paths.ChangeTab(v.ID, tab),
			Count:   ui.CountIfAny(count),
			Current: tab == v.Tab,
		})
	}
	add(paths.ConversationTab, i18n.T(ctx, "Conversation"), v.Timeline.Remarks)
	add(paths.DiffTab, i18n.T(ctx, "Diff"), len(v.Edits))
	if !v.isClosed() {
		add(paths.ChecksTab, i18n.T(ctx, "Checks"), len(v.Checks))
	}
	add(paths.ImpactTab, i18n.T(ctx, "Impact"), 0)
	if v.Consent.Total() > consumersInPanel || v.Tab == paths.ConsumersTab {
		add(paths.ConsumersTab, i18n.T(ctx, "Teams"), v.Consent.Total())
	}
	if v.offersLiveRead(ctx) {
		add(paths.LiveTab, i18n.T(ctx, "Live read"), 0)
	}
	if len(v.Conflicts) > 0 {
		add(paths.ConflictsTab, i18n.T(ctx, "Conflicts"), len(v.Conflicts))
	}
	return tabs
}

// fingerprint changes whenever the edits, or what is shown with them, need drawing again.
func (v *Change) fingerprint() string {
	return fmt.Sprint(v.Version, v.Revision, v.Can.Edit, len(v.Checks))
}

// sincePath is the diff from an earlier version of the change to the current one.
func (v *Change) sincePath(version int) string {
	return paths.With(paths.ChangeTab(v.ID, paths.DiffTab), "since", strconv.Itoa(version))
}

// keyChanges counts the registrations that will build other ids. A closed change has no checks, and so counts none.
func (v *Change) keyChanges() int {
	count := 0
	for i := range v.Checks {
		if v.Checks[i].Code == models.CodeKeyChange {
			count++
		}
	}
	return count
}

// EditList returns a page of some of the change's own edits.
func (v *Change) EditList(page ui.Paged[models.Edit]) edits.List {
	return edits.List{Paged: page, Unfiltered: len(v.Edits), Revision: v.Revision, Change: v.ChangeDetail}
}

// firstEdits returns the few edits that the conversation shows. Deletes and key changes come first.
func (v *Change) firstEdits() edits.List {
	var first []models.Edit
	fillWith := func(gravest bool) {
		for i := 0; i < len(v.Edits) && len(first) < editsInConversation; i++ {
			edit := v.Edits[i]
			if (edit.After == nil || edit.ChangesKey()) == gravest {
				first = append(first, edit)
			}
		}
	}
	if len(v.RiskyTeams) > 0 { // otherwise it has neither, and a large change need not be searched
		fillWith(true)
	}
	fillWith(false)
	return v.EditList(ui.PageOf(first, 1))
}
