package views

import (
	"context"
	"net/url"

	"github.com/featreg/featreg/models"
)

// The pages that have one address.
const (
	HomeURL         = "/"
	OIDCURL         = "/signin/oidc"
	SignInURL       = "/signin"
	SignOutURL      = "/signout"
	SetupURL        = "/setup"
	LanguageURL     = "/language"
	PersonaURL      = "/demo/persona"
	SearchURL       = "/search"
	ProblemsURL     = "/problems"
	RegisterURL     = "/register"
	ChangesURL      = "/changes"
	ReleasesURL     = "/releases"
	CompareURL      = "/compare"
	AdminURL        = "/admin"
	AccountURL      = "/account"
	APIReferenceURL = "/api-reference"
)

// ListURL is the list of a kind's items.
func ListURL(kind models.Kind) string { return "/" + kind.Spec().Plural }

// NewItemURL is the form for a new item.
func NewItemURL(kind models.Kind) string { return ListURL(kind) + "/new" }

// ItemURL is an item's page.
func ItemURL(ref models.Ref) string { return ListURL(ref.Kind) + "/" + ID(ref.ID) }

// EditItemURL is the form that edits an item.
func EditItemURL(ref models.Ref) string { return ItemURL(ref) + "/edit" }

// DeleteItemURL is the page that asks before deleting an item.
func DeleteItemURL(ref models.Ref) string { return ItemURL(ref) + "/delete" }

// ChangeURL is a change's page.
func ChangeURL(id int64) string { return ChangesURL + "/" + ID(id) }

// ReleaseURL is a release's page.
func ReleaseURL(revision int64) string { return ReleasesURL + "/" + ID(revision) }

// AsOf turns the address of a list or an item into its address at a revision. 0 is now.
func AsOf(address string, revision int64) string {
	if revision == 0 {
		return address
	}
	return With(address, "revision", ID(revision))
}

// With sets parameters, given as names and values in turn, on one of our own
// addresses. An empty value removes its parameter.
func With(address string, pairs ...string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	query := parsed.Query()
	for i := 0; i+1 < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	parsed.RawQuery = query.Encode()
	return parsed.String()
}

// Here is the current page's address, with parameters set as by [With].
func Here(ctx context.Context, pairs ...string) string {
	return With(FrameOf(ctx).URL.RequestURI(), pairs...)
}

// Param returns a parameter of the current page's address.
func Param(ctx context.Context, name string) string { return FrameOf(ctx).URL.Query().Get(name) }

// DependentsURL lists the items that read through a data source or a feature.
func DependentsURL(ref models.Ref) string {
	return With(ListURL(ref.Kind.Spec().Child), "parent", ID(ref.ID))
}

// RevertItemURL takes the form that brings an item back to one of its versions.
func RevertItemURL(ref models.Ref) string { return ItemURL(ref) + "/revert" }

// BulkURL is the form that does one thing to several items.
func BulkURL(kind models.Kind) string { return ListURL(kind) + "/bulk" }
