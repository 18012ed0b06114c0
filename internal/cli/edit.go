package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// itemArgs name some items of one kind.
type itemArgs struct {
	Kind  models.Kind `arg:"" enum:"datasource,feature,registration,featureset" help:"datasource, feature, registration or featureset."`
	Items []string    `arg:"" name:"id" help:"The items, by id or name."`
}

// resolveAll finds items of one kind by their ids or names.
func (r *remote) resolveAll(ctx context.Context, kind models.Kind, idsOrNames []string) ([]models.Ref, error) {
	refs := make([]models.Ref, len(idsOrNames))
	for i, idOrName := range idsOrNames {
		ref, err := r.Resolve(ctx, kind, idOrName, 0)
		if err != nil {
			return nil, err
		}
		refs[i] = ref
	}
	return refs, nil
}

// proposalFlags are for a command that writes its own operations.
type proposalFlags struct {
	Description string `help:"Why the change is made, for its reviewers."`
	previewFlags
}

func (f *proposalFlags) propose(ctx context.Context, r *remote, verb string, ops []models.Op) error {
	plan, err := r.Plan(ctx, ops)
	if err != nil {
		return err
	}
	if models.HasError(plan.Checks) {
		if err := r.show(plan, func(p *printer) { p.problems(plan.Checks) }); err != nil {
			return err
		}
		return errors.New("the change fails its checks")
	}
	proposal := models.Proposal{Title: f.Title, Description: f.Description, Ops: ops}
	if proposal.Title == "" && len(plan.Edits) > 0 {
		proposal.Title = titleOf(verb, plan.Edits)
	}
	found := preview{result: plan, isEmpty: len(plan.Edits) == 0, seen: plan.Seen}
	found.inWords = func(p *printer) {
		p.edits(plan.Edits)
		if f.DryRun { // else they come with the change
			p.problems(plan.Checks)
		}
		p.line("Plan: %s.", tallyWords(models.TallyOf(plan.Edits)))
	}
	return f.showAndOpen(ctx, r, found, func(ctx context.Context) (*models.ChangeDetail, error) {
		return r.Propose(ctx, proposal)
	})
}

func titleOf(verb string, edits []models.Edit) string {
	title := verb + " " + models.Clip(heading(edits[0].Item()), models.MaxTitleChars/2)
	if len(edits) > 1 {
		title += fmt.Sprintf(" (and %d more)", len(edits)-1)
	}
	return title
}

type deleteCommand struct {
	itemArgs
	Cascade bool `help:"Also delete all that reads through them."`
	proposalFlags
	remoteFlags
}

func (c *deleteCommand) Run(ctx context.Context, r *remote) error {
	refs, err := r.resolveAll(ctx, c.Kind, c.Items)
	if err != nil {
		return err
	}
	ops := make([]models.Op, len(refs))
	for i, ref := range refs {
		ops[i] = models.DeleteOp(ref)
		ops[i].Cascade = c.Cascade
	}
	return c.propose(ctx, r, "Delete", ops)
}

type editCommand struct {
	itemArgs
	Set map[string]string `required:"" mapsep:"none" placeholder:"FIELD=VALUE" help:"Set a column, or name, description, team, owner, tags, deprecated or replaced_by. Lists have commas between. Repeat it for several."`
	proposalFlags
	remoteFlags
}

func (c *editCommand) Run(ctx context.Context, r *remote) error {
	refs, err := r.resolveAll(ctx, c.Kind, c.Items)
	if err != nil {
		return err
	}
	var value models.Object
	for _, field := range slices.Sorted(maps.Keys(c.Set)) {
		value = append(value, models.Member{Key: field, Value: typedValue(field, c.Set[field])})
	}
	ops := make([]models.Op, len(refs))
	for i, ref := range refs {
		item, err := r.Item(ctx, ref) // a put would add an item that is missing
		if err != nil {
			return err
		}
		ops[i] = models.PutOp(ref, value)
		ops[i].Base = new(item.Revision)
	}
	return c.propose(ctx, r, "Edit", ops)
}

// typedValue leaves it to the registry to read a text as its field needs, but for lists.
func typedValue(field, text string) models.JSON {
	switch {
	case field == models.FieldTags || field == models.ColMembers:
		var entries []models.JSON
		for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '，' }) {
			entries = append(entries, models.Quote(strings.TrimSpace(entry)))
		}
		return models.Array(entries)
	case field == models.FieldReplacedBy && text == "":
		return models.Integer(0)
	}
	return models.Quote(text)
}
