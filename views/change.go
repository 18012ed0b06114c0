package views

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/models"
)

// ActivityURL answers once anything has been written since its parameter "after".
const ActivityURL = "/activity"

// ChangeTab is a part of a change's page. It ends that part's address.
type ChangeTab string

// The parts.
const (
	ConversationTab ChangeTab = ""
	DiffTab         ChangeTab = "/diff"
	ChecksTab       ChangeTab = "/checks"
	ImpactTab       ChangeTab = "/impact"
	ConflictsTab    ChangeTab = "/conflicts"
)

// ChangeTabURL is a part of a change's page.
func ChangeTabURL(id int64, tab ChangeTab) string { return ChangeURL(id) + string(tab) }

// AmendItemURL is the form that edits what a change does to an item.
func AmendItemURL(id int64, ref models.Ref) string { return With(EditItemURL(ref), "change", ID(id)) }

// ChangeView is what every part of a change's page shows.
type ChangeView struct {
	*models.ChangeDetail
	Tab      ChangeTab
	Timeline models.Timeline
	// Before is the event that the timeline leads up to, or 0 if it is the end of the conversation.
	Before int64
	// Reviewers names some people who can approve, for each team that still has to.
	Reviewers map[string][]string
	// Release is the change's, once it is published.
	Release    *models.Release
	CanSignOff bool
	// Panels are further cards for the side column.
	Panels []templ.Component

	// Activity is the registry's from before the change was read.
	Activity int64
	// FleetPulse is set if a panel shows routers.
	FleetPulse string
	// Seen is the version that the reader loaded the page at. Their verdict is on that one.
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

func (v *ChangeView) url(action string) string { return ChangeURL(v.ID) + "/" + action }

func (v *ChangeView) heading() string { return v.Title + " #" + ID(v.ID) }

// isSettled reports whether nothing more can happen to the change's content.
func (v *ChangeView) isSettled() bool {
	return v.Status == models.Published || v.Status == models.Withdrawn
}

func (v *ChangeView) tabs(ctx context.Context) []Tab {
	tab := func(tab ChangeTab, label string, count int) Tab {
		return Tab{Label: label, URL: ChangeTabURL(v.ID, tab), Count: countIfAny(count), Current: tab == v.Tab}
	}
	tabs := []Tab{tab(ConversationTab, T(ctx, "change.conversation"), v.Timeline.Remarks), tab(DiffTab, T(ctx, "change.diff"), len(v.Edits))}
	if !v.isSettled() {
		tabs = append(tabs, tab(ChecksTab, T(ctx, "form.checks"), len(v.Checks)))
	}
	tabs = append(tabs, tab(ImpactTab, T(ctx, "change.impact"), 0))
	if v.readsLive(ctx) {
		tabs = append(tabs, tab(LiveTab, T(ctx, "live.title"), 0))
	}
	if len(v.Conflicts) > 0 {
		tabs = append(tabs, tab(ConflictsTab, T(ctx, "change.conflicts"), len(v.Conflicts)))
	}
	return tabs
}

// shape changes whenever the edits, or what is shown with them, need drawing again.
func (v *ChangeView) shape() string {
	return fmt.Sprint(v.Version, v.Revision, v.Can.Edit, len(v.Checks))
}

func (v *ChangeView) sinceURL(version int) string {
	return With(ChangeTabURL(v.ID, DiffTab), "since", strconv.Itoa(version))
}

// keyChanges counts the registrations that will build other ids. A settled change has no checks, and so none.
func (v *ChangeView) keyChanges() (count int) {
	for i := range v.Checks {
		if v.Checks[i].Code == models.CodeKeyChange {
			count++
		}
	}
	return count
}

// EditList returns a page of some of the change's own edits.
func (v *ChangeView) EditList(page Paged[models.Edit]) EditList {
	return EditList{Paged: page, Of: len(v.Edits), Revision: v.Revision, Change: v.ChangeDetail}
}

// firstEdits returns a few edits, led by the deletes and key changes.
func (v *ChangeView) firstEdits() EditList {
	var first []models.Edit
	take := func(risky bool) {
		for i := 0; i < len(v.Edits) && len(first) < editsInConversation; i++ {
			if v.Edits[i].Risky() == risky {
				first = append(first, v.Edits[i])
			}
		}
	}
	if len(v.RiskyTeams) > 0 {
		take(true)
	}
	take(false)
	return v.EditList(PageOf(first, 1))
}

// earlierURL is the part of the conversation before the one that is shown.
func (v *ChangeView) earlierURL() string {
	return With(ChangeURL(v.ID), "before", ID(v.Timeline.Events[0].ID)) + "#timeline"
}

// eventWords says what someone did, and gives the icon and tone to show it with.
func eventWords(ctx context.Context, event models.ChangeEvent) (words, icon string, tone Tone) {
	switch event.Type {
	case models.EventCreated:
		return T(ctx, "event.created"), "change", Neutral
	case models.EventEdited:
		return T(ctx, "event.edited", event.Version), "edit", Neutral
	case models.EventRebased:
		return T(ctx, "event.rebased", event.Version), "history", Neutral
	case models.EventSubmitted:
		return T(ctx, "event.submitted"), "arrow", Info
	case models.EventCommented:
		return T(ctx, "event.commented"), "comment", Neutral
	case models.EventApproved:
		return T(ctx, "event.approved", event.Version), "check", OK
	case models.EventRejected:
		return T(ctx, "event.rejected", event.Version), "close", Danger
	case models.EventWithdrawn:
		return T(ctx, "event.withdrawn"), "close", Neutral
	case models.EventPublished:
		return T(ctx, "event.published"), "release", Done
	case models.EventEmergency:
		return T(ctx, "event.emergency"), "bolt", Danger
	case models.EventSignedOff:
		return T(ctx, "event.signed_off"), "check", OK
	}
	return rolloutEventWords(ctx, event)
}

// originWords says how a change or release came about, or returns "" for an ordinary edit.
func originWords(ctx context.Context, origin models.Origin) string {
	switch origin {
	case models.OriginImport:
		return T(ctx, "origin.import")
	case models.OriginRevert:
		return T(ctx, "origin.revert")
	case models.OriginDrift:
		return T(ctx, "origin.drift")
	case models.OriginAdoption:
		return T(ctx, "origin.adoption")
	case models.OriginColumns:
		return T(ctx, "origin.columns")
	default:
		return ""
	}
}

// conflictRow is one field that either side of a conflict changed.
type conflictRow struct {
	field        string
	base         models.JSON
	theirs, ours *models.FieldDiff // nil for a side that left it alone
}

// clashes reports whether the two sides gave the field different values.
func (r conflictRow) clashes() bool {
	return r.theirs != nil && r.ours != nil && !r.theirs.After.Equal(r.ours.After)
}

func conflictRows(conflict models.Conflict) []conflictRow {
	var rows []conflictRow
	rowOf := func(diff models.FieldDiff) *conflictRow {
		at := slices.IndexFunc(rows, func(row conflictRow) bool { return row.field == diff.Field })
		if at < 0 {
			at, rows = len(rows), append(rows, conflictRow{field: diff.Field, base: diff.Before})
		}
		return &rows[at]
	}
	for _, diff := range tellingDiffs(models.Edit{Kind: conflict.Kind, Before: conflict.Base, After: conflict.Current}) {
		rowOf(diff).theirs = &diff
	}
	for _, diff := range tellingDiffs(models.Edit{Kind: conflict.Kind, Before: conflict.Base, After: conflict.Proposed}) {
		rowOf(diff).ours = &diff
	}
	return rows
}

// conflictAdvice says what bringing the change up to date would do to an item.
func conflictAdvice(ctx context.Context, conflict models.Conflict) string {
	switch {
	case conflict.Drifted:
		return T(ctx, "conflict.drifted")
	case conflict.Proposed == nil:
		return T(ctx, "conflict.we_delete")
	case conflict.Current == nil:
		return T(ctx, "conflict.they_deleted")
	case conflict.Base == nil:
		return T(ctx, "conflict.id_taken")
	}
	return T(ctx, "conflict.both_edited")
}

// canRebase reports whether bringing the change up to date would settle any conflict. It settles no drift.
func (v *ChangeView) canRebase() bool {
	return v.Can.Edit && slices.ContainsFunc(v.Conflicts, func(c models.Conflict) bool { return !c.Drifted })
}
