package replay

import "github.com/featreg/featreg/models"

// advice says how an untested subject could be tested.
func (o *outcome) advice() models.Message {
	if o.verdict != models.ReplayUntested {
		return models.Message{}
	}
	return o.untestedFor.advice()
}

func (g gap) advice() models.Message {
	switch g {
	case gapNoRouter:
		return models.Say("run featreg router, or a router with the Go or Java library, where it gets real traffic")
	case gapAwaited:
		return models.Say("ask that team to approve; the replay then starts by itself")
	case gapNoTraffic:
		return models.Say("replay it again once routers have served it, or try a known key in a live read")
	case gapNotCurrent, gapSilent, gapStoreFails:
		return models.Say("replay it again once the routers and the store are well")
	case gapNotRouted:
		return models.Say("test it in the calling app, which fills it itself")
	case gapNotRun:
		return models.Message{}
	default:
		return models.Say("try a known key in a live read, or start with a canary")
	}
}
