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
	"github.com/featreg/featreg/views/replays"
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
	// Delivery has the change's stages, and its canary or schedule.
	Delivery *models.RolloutDetail
	// Replay has the first few items of the verdict.
	Replay *models.Replay
	// Panels are further cards for the side column.
	Panels []templ.Component

	// Activity is the registry's count of writes from just before the change was read. The page waits for it to move.
	Activity int64
	// FleetVersion is set if a panel shows routers. The page then waits for their reports too.
	FleetVersion string
	// IsUpdate is set if the page is drawn to bring one that is open up to date.
	IsUpdate bool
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

func (v *Change) heading(ctx context.Context) string {
	return ui.Title(ctx, v.Title) + " #" + ui.ID(v.ID)
}

func (v *Change) tabs(ctx context.Context) []ui.Tab {
	var tabs []ui.Tab
	add := func(tab paths.Tab, label string, count int) {
		tabs = append(tabs, ui.Tab{
			Label:   label,
			Path:    v.TabPath(tab),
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
	if replays.HasMore(v.Replay) || v.Tab == paths.ReplayTab {
		add(paths.ReplayTab, i18n.T(ctx, "Replay"), v.Replay.Total)
	}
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

// TabPath leads to another tab, on which the reader's verdict is still on the version that they opened.
func (v *Change) TabPath(tab paths.Tab) string { return v.WithRead(paths.ChangeTab(v.ID, tab)) }

// WithRead adds [ReadParam] to an address of the change, unless there is no verdict left to give.
func (v *Change) WithRead(address string) string {
	if v.isClosed() {
		return address
	}
	return paths.With(address, ReadParam, strconv.Itoa(v.Seen))
}

// SincePath is the diff from an earlier version of the change to the current one. If that has all
// that the reader has not read, it moves them on to the current version.
func (v *Change) SincePath(version int) string {
	address := paths.With(paths.ChangeTab(v.ID, paths.DiffTab), "since", strconv.Itoa(version))
	if version > v.Seen {
		return v.WithRead(address)
	}
	return address
}

// seenCode names the version that the reader opened, and the rollout that the page shows.
func (v *Change) seenCode() models.Seen { return models.SeenOfChange(v.Seen, v.Delivery.Rollout) }

// waitingRollout is the canary or schedule that is to publish the change, or nil.
func (v *Change) waitingRollout() *models.Rollout {
	if rollout := v.Delivery.Rollout; rollout != nil && rollout.State == models.RolloutActive {
		return rollout
	}
	return nil
}

// goesInStages reports whether publishing the change by hand publishes only its first stage.
func (v *Change) goesInStages() bool {
	rollout := v.waitingRollout()
	return rollout != nil && rollout.Staged && len(v.Delivery.Stages) > 0
}

// publishWords label the publish button, and say what it does.
type publishWords struct {
	label, help string
	// isEarly is set if it takes the place of a schedule, and so is not the usual next step.
	isEarly bool
}

func (v *Change) publishWords(ctx context.Context) publishWords {
	rollout := v.waitingRollout()
	isScheduled := rollout != nil && rollout.Kind == models.RolloutSchedule
	switch {
	case isScheduled && rollout.Staged:
		help := i18n.T(ctx, "This does not wait for its time, so routers may not have loaded an earlier stage yet.")
		return publishWords{label: i18n.T(ctx, "Publish this stage now"), help: help, isEarly: true}
	case isScheduled:
		help := i18n.T(ctx, "This does not wait for its time.")
		return publishWords{label: i18n.T(ctx, "Publish now"), help: help, isEarly: true}
	case v.goesInStages():
		help := i18n.T(ctx, "The other stages follow, one reload interval apart.")
		return publishWords{label: i18n.T(ctx, "Publish the first stage"), help: help}
	}
	return publishWords{label: i18n.T(ctx, "Publish"), help: i18n.T(ctx, "Writes the three tables in one transaction.")}
}

// keyChanges counts the registrations that will build other ids. A closed change has no checks, and so counts none.
func (v *Change) keyChanges() int {
	count := 0
	for i := range v.Checks {
		if v.Checks[i].Code == models.CodeKeyChange && v.Checks[i].Kind == models.Registration {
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
