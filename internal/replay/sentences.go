package replay

import (
	"strconv"

	"github.com/featreg/featreg/models"
)

// sentences say what a change does to a reader of the subject: a feature set, or the item itself.
func (o *outcome) sentences(reader models.Message) []models.Message {
	counts := o.item.Counts
	keys := o.recentKeys()
	share := func(count int) string { return percent(count, counts.Keys) }
	switch {
	case o.verdict == models.ReplayPending:
		return []models.Message{models.Say("%s is being replayed for %s", o.title, reader)}
	case o.verdict == models.ReplayUntested:
		return []models.Message{models.Say("%s is untested for %s: %s", o.title, reader, o.whyUntested())}
	case o.isDeleted():
		return []models.Message{models.Say("%s loses %s, which was still read for %s", reader, o.title, keys)}
	case o.differences&findsNothing != 0:
		return []models.Message{models.Say("%s finds no value of %s for any of %s", reader, o.title, keys)}
	}

	var all []models.Message
	if counts.Lost > 0 {
		all = append(all, models.Say("%s loses %s for %s of %s", reader, o.title, share(counts.Lost), keys))
	}
	if counts.Failed > 0 {
		all = append(all, models.Say("%s fails to read %s for %s of %s: %s",
			reader, o.title, share(counts.Failed), keys, o.whyFailed()))
	}
	if counts.Changed > 0 {
		all = append(all,
			models.Say("%s gets another value of %s for %s of %s", reader, o.title, share(counts.Changed), keys))
	}
	if counts.Gained > 0 {
		all = append(all, models.Say("%s gains %s for %s of %s", reader, o.title, share(counts.Gained), keys))
	}
	if len(all) == 0 {
		all = append(all, models.Say("%s gets the same %s for %s", reader, o.title, keys))
	}
	return all
}

// headline is the first sentence about the subject, for its first feature set if it is in any.
func (o *outcome) headline() models.Message {
	reader := o.ref.Message()
	if len(o.sets) > 0 {
		reader = models.Verbatim(o.sets[0].Meta.Name)
	}
	return o.sentences(reader)[0]
}

// percent is never 0% for some, nor 100% for less than all.
func percent(count, total int) string {
	rounded := (200*count + total) / (2 * total)
	if count < total {
		rounded = min(max(rounded, 1), 99)
	}
	return strconv.Itoa(rounded) + "%"
}

func (o *outcome) recentKeys() models.Message {
	count := o.item.Counts.Keys
	switch o.keyName {
	case models.VarUID:
		return models.Say("%s recent users", count)
	case models.VarDID:
		return models.Say("%s recent devices", count)
	case models.VarNID:
		return models.Say("%s recent items", count)
	}
	return models.Say("%s recent keys", count)
}

func (o *outcome) whyFailed() models.Message {
	switch o.item.Cause {
	case models.CauseClientFile:
		return models.Say("the router lacks the source's client file")
	case models.CauseConversion:
		return models.Say("its operators or its map_func cannot convert the value")
	case models.CauseRequest:
		return models.Say("its callers do not send all that it would need")
	default:
		return models.Say("the store fails, or is too slow")
	}
}

func (o *outcome) whyUntested() models.Message {
	switch o.untestedFor {
	case gapNotRouted:
		return models.Say("it is not read through a router")
	case gapUnregistered:
		return models.Say("it is new, and no registration says which keys it is for")
	case gapAwaited:
		return models.Say("the authors may not read its store, so it waits for an approval from the team %s",
			models.ListIDs(o.awaited))
	case gapNoRouter:
		return models.Say("no router that replays changes is in contact")
	case gapNotCurrent:
		return models.Say("every router that replays changes is behind, or in a canary")
	case gapNoStore:
		return models.Say("no router that replays changes can read its type of source, or its settings")
	case gapNoTraffic:
		return o.whyNoKeys()
	case gapSilent:
		return models.Say("the router that took the work did not report")
	case gapStoreFails:
		return models.Say("its store fails even without the change")
	case gapNoValues:
		return models.Say("none of %s has a value, with or without the change", o.recentKeys())
	case gapMoving:
		return models.Say("its values change too often to be compared")
	case gapConversion:
		return models.Say("the stored values are the same, but no router that reads it can run its conversion")
	default:
		return models.Say("the change left review before it was replayed")
	}
}

func (o *outcome) whyNoKeys() models.Message {
	switch {
	case o.isNew():
		return models.Say("no router was lately asked for %s keys from which its ids can be built",
			models.MinReplayKeys)
	case o.ownIDs == nil && !o.isDeleted():
		return models.Say("no router has lately read it for %s keys, and whole ids cannot be turned into its new ones",
			models.MinReplayKeys)
	}
	return models.Say("no router has lately read it for %s keys", models.MinReplayKeys)
}

// firstOf is the headline of the first outcome, and how many more there are.
func firstOf(outcomes []*outcome) models.Message {
	if len(outcomes) == 1 {
		return outcomes[0].headline()
	}
	return models.Say("%s (and %s more)", outcomes[0].headline(), len(outcomes)-1)
}

// whyHeld says what some outcomes that hold a change call for. There is at least one.
func whyHeld(held []*outcome) models.Message {
	if held[0].verdict == models.ReplayDiffers {
		return models.Say("the replay differs: %s; mend that and replay it, or have a reviewer accept it",
			firstOf(held))
	}
	if held[0].untestedFor == gapAwaited {
		return models.Say("%s; get that approval, or have a reviewer accept it untested", firstOf(held))
	}
	return models.Say("the team %s requires a replay, and %s; replay it again, or have a reviewer accept that",
		held[0].strictTeam, firstOf(held))
}
