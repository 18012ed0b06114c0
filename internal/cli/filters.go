package cli

import "github.com/featreg/featreg/client"

// filterFlags are the filters of a list of items, as its page has them.
type filterFlags struct {
	Team       string `help:"Only this team's items."`
	Owner      string `help:"Only this owner's items."`
	Tag        string `help:"Only items with this tag."`
	Column     string `placeholder:"NAME=VALUE" help:"Only items with this value in one of the site's own columns."`
	Parent     string `placeholder:"ID|NAME" help:"Only this data source's features, or this feature's registrations."`
	Featureset string `placeholder:"ID|NAME" help:"Only this feature set's registrations, or what they read through."`
	DependsOn  string `placeholder:"KIND:ID" help:"Only feature sets that depend on this item, as in feature:clicks_7d."`
	SourceType int64  `placeholder:"N" help:"Only data sources of this type, or what reads from them."`
	MapFunc    string `placeholder:"NAME" help:"Only registrations with this conversion."`
	Key        string `help:"Only registrations that could have built this store key."`
	Problems   bool   `help:"Only items that have a problem."`
	Deprecated bool   `help:"Only deprecated items."`
	Unused     bool   `help:"Only items that nothing refers to."`
	Unread     bool   `help:"Only features that no router has read for 30 days."`
	Revision   int64  `placeholder:"N" help:"The catalog as it was at this revision."`
}

// query has no kind yet.
func (f *filterFlags) query(text string) client.ItemQuery {
	return client.ItemQuery{
		Text:         text,
		Team:         f.Team,
		Owner:        f.Owner,
		Tag:          f.Tag,
		Column:       f.Column,
		ParentName:   f.Parent,
		SetName:      f.Featureset,
		DependsOn:    f.DependsOn,
		SourceType:   f.SourceType,
		MapFunc:      f.MapFunc,
		Key:          f.Key,
		WithProblems: f.Problems,
		Deprecated:   f.Deprecated,
		Unused:       f.Unused,
		Unread:       f.Unread,
		Revision:     f.Revision,
	}
}
