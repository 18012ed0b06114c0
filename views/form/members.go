package form

import (
	"net/url"

	"github.com/featreg/featreg/models"
)

// Members returns the registrations that a feature set's form holds, in order.
func (f *Item) Members() []int64 { return membersIn(f.Text(models.ColMembers)) }

// PostedMembers returns the registrations that the page showed, before any [Item.Rebase].
func PostedMembers(posted url.Values) []int64 { return membersIn(posted.Get(models.ColMembers)) }

func membersIn(list string) []int64 {
	var ids []int64
	for element := range models.Text(list).Document().Elements() {
		if id, isID := element.Int(); isID {
			ids = append(ids, id)
		}
	}
	return ids
}

// SetMembers fills a feature set's form with registrations.
func (f *Item) SetMembers(ids []int64) { f.Set(models.ColMembers, string(models.MemberList(ids))) }
