package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/featreg/featreg/models"
)

type submitCommand struct {
	changeArg
	remoteFlags
}

func (c *submitCommand) Run(ctx context.Context, r *remote) error {
	return r.showStatus(r.Submit(ctx, c.Change))
}

type commentCommand struct {
	changeArg
	Text string `arg:"" help:"What to say."`
	remoteFlags
}

func (c *commentCommand) Run(ctx context.Context, r *remote) error {
	return r.showStatus(r.Comment(ctx, c.Change, c.Text))
}

// versionArgs are for editing a change, which must be as its editor saw it.
type versionArgs struct {
	changeArg
	Seen int `default:"1" placeholder:"VERSION" help:"The version that you looked at, if the change has been edited."`
	remoteFlags
}

type rebaseCommand struct{ versionArgs }

func (c *rebaseCommand) Run(ctx context.Context, r *remote) error {
	return r.showStatus(r.Rebase(ctx, c.Change, c.Seen))
}

type amendCommand struct {
	versionArgs
	Title       string   `help:"Its new title."`
	Description *string  `help:"Its new reason."`
	Drop        []string `sep:"none" placeholder:"KIND:ID" help:"Take an item out of it, by id or name, as in feature:clicks_7d. Repeat it for several."`
}

func (c *amendCommand) Run(ctx context.Context, r *remote) error {
	if c.Title == "" && c.Description == nil && len(c.Drop) == 0 {
		return errors.New("give --title, --description or --drop")
	}
	amendment := models.Amendment{Version: c.Seen, Title: c.Title, Description: c.Description}
	var drop []models.NamedRef
	for _, item := range c.Drop {
		kind, idOrName, _ := strings.Cut(item, ":")
		if !models.Kind(kind).Valid() {
			return errors.New("--drop takes a kind and an id or a name, as in feature:clicks_7d")
		}
		drop = append(drop, models.NamedRef{Kind: models.Kind(kind), ID: models.Quote(idOrName)})
	}
	return r.showStatus(r.AmendAndDrop(ctx, c.Change, amendment, drop))
}
