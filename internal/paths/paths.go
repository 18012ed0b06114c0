// Package paths says where each page is. Routes, links, redirects and notifications all take their paths from here.
//
// A path starts at featreg's own root. The prefix of a reverse proxy is added once, as the path leaves featreg:
// by ui.Href in a page, by the redirect in web, and as part of the public URL in a notification.
package paths

import (
	"net/url"
	"strconv"

	"github.com/featreg/featreg/models"
)

// The pages for signing in and out, and the forms that every page has.
const (
	SignIn   = "/signin"
	OIDC     = SignIn + "/oidc"
	SignOut  = "/signout"
	Setup    = "/setup"
	Language = "/language"
	Persona  = "/demo/persona"
)

// The main pages.
const (
	Home           = "/"
	Search         = "/search"
	Problems       = "/problems"
	Mend           = Problems + "/mend"
	Organise       = "/organise"
	Register       = "/register"
	Changes        = "/changes"
	Releases       = "/releases"
	Compare        = "/compare"
	Import         = "/import"
	OpenImport     = Import + "/open"
	Export         = "/export"
	Fleet          = "/fleet"
	ForgetRouter   = Fleet + "/forget"
	DismissRollout = Fleet + "/dismiss"
	Monitor        = "/monitor"
	Baseline       = Monitor + "/baseline"
	Account        = "/account"
	APIReference   = "/api-reference"
	APITypes       = APIReference + "/types"
)

// Drift, and its two forms. Each takes one item, or none for all that has drifted.
const (
	Drift        = "/drift"
	AdoptDrift   = Drift + "/adopt"
	PutBackDrift = Drift + "/put-back"
)

// The administration.
const (
	Admin       = "/admin"
	People      = Admin + "/people"
	Services    = Admin + "/services"
	Teams       = Admin + "/teams"
	Tokens      = Admin + "/tokens"
	MapFuncs    = Admin + "/map-funcs"
	Freezes     = Admin + "/freezes"
	Hold        = Admin + "/hold"
	Audit       = Admin + "/audit"
	AuditExport = Audit + "/export" // takes the filters of Audit, and answers with CSV
	Endpoints   = Admin + "/notifications"
	NewEndpoint = Endpoints + "/new" // takes the parameter "channel"
)

// Where a live page waits. Its parameters say what it was drawn from, and the answer comes once that is out of date.
const (
	Activity       = "/activity"
	FleetVersion   = Fleet + "/version"
	MonitorVersion = Monitor + "/version"
)

// Tab is a part of a change's page. It ends that part's path.
type Tab string

// The tabs. An item has a LiveTab too.
const (
	ConversationTab Tab = ""
	DiffTab         Tab = "/diff"
	ChecksTab       Tab = "/checks"
	ImpactTab       Tab = "/impact"
	ReplayTab       Tab = "/replay"
	ConsumersTab    Tab = "/consumers"
	ConflictsTab    Tab = "/conflicts"
	LiveTab         Tab = "/live"
)

// List is the list of a kind's items.
func List(kind models.Kind) string { return "/" + kind.Spec().Plural }

// Download gives a kind's list as a file. It takes the list's own parameters.
func Download(kind models.Kind) string { return List(kind) + "/download" }

// Bulk is the form that does one thing to several items.
func Bulk(kind models.Kind) string { return List(kind) + "/bulk" }

// NewItem is the form for a new item.
func NewItem(kind models.Kind) string { return List(kind) + "/new" }

// Item is an item's page.
func Item(ref models.Ref) string { return List(ref.Kind) + "/" + decimal(ref.ID) }

// EditItem is the form that edits an item.
func EditItem(ref models.Ref) string { return Item(ref) + "/edit" }

// AmendItem is the form that edits what a change does to an item.
func AmendItem(change int64, ref models.Ref) string {
	return With(EditItem(ref), "change", decimal(change))
}

// DeleteItem is the page that asks before deleting an item.
func DeleteItem(ref models.Ref) string { return Item(ref) + "/delete" }

// RevertItem takes the form that brings an item back to one of its versions.
func RevertItem(ref models.Ref) string { return Item(ref) + "/revert" }

// LiveItem takes the form of an item's live read.
func LiveItem(ref models.Ref) string { return Item(ref) + string(LiveTab) }

// Dependents lists the items that read through a data source or a feature.
func Dependents(ref models.Ref) string {
	return With(List(ref.Kind.Spec().Child), "parent", decimal(ref.ID))
}

// Anchor is the id of an item's card, on a page that shows several.
func Anchor(ref models.Ref) string { return string(ref.Kind) + "-" + decimal(ref.ID) }

// DriftOf is an item's place on the page of drift.
func DriftOf(ref models.Ref) string { return Drift + "#" + Anchor(ref) }

// Change is a change's page.
func Change(id int64) string { return Changes + "/" + decimal(id) }

// ChangeTab is one tab of a change's page.
func ChangeTab(id int64, tab Tab) string { return Change(id) + string(tab) }

// Release is a release's page.
func Release(revision int64) string { return Releases + "/" + decimal(revision) }

// RevertRelease shows what a release's revert would do, and takes the form that opens it.
func RevertRelease(revision int64) string { return Release(revision) + "/revert" }

// Users is the list of service accounts, or of people.
func Users(service bool) string {
	if service {
		return Services
	}
	return People
}

// User is the page of a service account, or of a person.
func User(name string, service bool) string { return Users(service) + "/" + url.PathEscape(name) }

// Team is a team's page.
func Team(name string) string { return Teams + "/" + url.PathEscape(name) }

// Endpoint is an endpoint's page, with its log of deliveries.
func Endpoint(id int64) string { return Endpoints + "/" + decimal(id) }

// AsOf turns the path of a list or an item into its path at a revision. 0 is now.
func AsOf(path string, revision int64) string {
	if revision == 0 {
		return path
	}
	return With(path, "revision", decimal(revision))
}

// With sets parameters on a path. They are given as names and values in turn. An empty value removes its parameter.
func With(path string, pairs ...string) string {
	parsed, err := url.Parse(path)
	if err != nil {
		return path
	}
	query := parsed.Query()
	for i := 0; i+1 < len(pairs); i += 2 {
		name, value := pairs[i], pairs[i+1]
		if value == "" {
			query.Del(name)
		} else {
			query.Set(name, value)
		}
	}
	parsed.RawQuery = query.Encode()
	return parsed.String()
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }
