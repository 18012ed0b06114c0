// Package organise works out what an adopted catalog lacks: names, descriptions, teams, and the answers to the
// problems that have only one. It sees masked items and writes nothing; the registry turns its results into changes.
package organise

import (
	"cmp"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// Site is what there is to organise.
type Site struct {
	Catalog *catalog.Masked
	Schema  *models.Schema
	Teams   []models.Team
	// MayEdit reports whether to propose anything for a team's items.
	MayEdit func(team string) bool
}

// Plan is all that an [models.Organising] would do.
type Plan struct {
	Assignments []models.Assignment
	Groups      []models.TeamGroup
	// Later counts the assignments that were left out, since one change cannot hold them.
	Later int
}

// Propose works out what an organising gives each item, by kind and id.
func (s Site) Propose(asked models.Organising) (*Plan, error) {
	if err := s.checkColumns(asked); err != nil {
		return nil, err
	}
	teams, err := s.findTeams(asked)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Groups: teams.groups}
	names := newNamer(s.Catalog, asked.NamesFrom)
	for _, kind := range models.Kinds() {
		for entry := range s.Catalog.All(kind) {
			item := entry.Item
			if !s.MayEdit(item.Meta.Team) {
				continue
			}
			given := models.Assignment{
				Ref:         item.Ref(),
				Name:        names.propose(item),
				Description: describe(item, asked.DescriptionsFrom),
				Team:        teams.of(item),
			}
			if given != (models.Assignment{Ref: item.Ref()}) {
				plan.Assignments = append(plan.Assignments, given)
			}
		}
	}
	plan.Later = max(0, len(plan.Assignments)-models.MaxOps)
	plan.Assignments = plan.Assignments[:len(plan.Assignments)-plan.Later]
	return plan, s.checkNewTeams(plan.Tally())
}

// Tally counts what the plan gives.
func (p *Plan) Tally() models.OrganiseTally {
	tally := models.OrganiseTally{Teams: map[string]int{}}
	for _, given := range p.Assignments {
		if given.Name != "" {
			tally.Names++
		}
		if given.Description != "" {
			tally.Descriptions++
		}
		if given.Team != "" {
			tally.Teams[given.Team]++
		}
	}
	return tally
}

// Seen is the plan's code. It is taken in pieces, so that a large plan is never held as one text.
func (p *Plan) Seen() models.Seen {
	var pieces []models.Seen
	for piece := range slices.Chunk(p.Assignments, models.MaxPageSize) {
		pieces = append(pieces, models.SeenOf(piece))
	}
	return models.SeenOf(pieces)
}

// Ops returns the operations that carry out a plan of the site's.
func (s Site) Ops(plan *Plan) []models.Op {
	ops := make([]models.Op, len(plan.Assignments))
	for i, given := range plan.Assignments {
		var value models.Object
		add := func(field, text string) {
			if text != "" {
				value = append(value, models.Member{Key: field, Value: models.Quote(text)})
			}
		}
		add(models.FieldName, given.Name)
		add(models.FieldDescription, given.Description)
		add(models.FieldTeam, given.Team)
		ops[i] = s.put(given.Ref, value)
	}
	return ops
}

// put is an operation that conflicts if the item is edited before the change is opened.
func (s Site) put(ref models.Ref, value models.Object) models.Op {
	op := models.PutOp(ref, value)
	op.Base = new(s.Catalog.Item(ref).Revision)
	return op
}

// Columns lists the site's own columns in any of the three tables, less those that the database maintains.
func Columns(schema *models.Schema) []string {
	var names []string
	for _, kind := range models.Kinds() {
		for _, column := range schema.Table(kind).Extras() {
			if column.Upkeep == "" && !slices.Contains(names, column.Name) {
				names = append(names, column.Name)
			}
		}
	}
	return names
}

func (s Site) checkColumns(asked models.Organising) error {
	columns := Columns(s.Schema)
	check := func(field, column string, others ...string) error {
		isAsked := func(name string) bool { return strings.EqualFold(name, column) }
		if slices.Contains(others, column) || slices.ContainsFunc(columns, isAsked) {
			return nil
		}
		return models.RefuseField(field, "%s", catalog.NoSuchColumn(column, columns))
	}
	if err := check("names_from", asked.NamesFrom, "", models.FromNothing, models.FromField); err != nil {
		return err
	}
	if err := check("descriptions_from", asked.DescriptionsFrom, "", models.FromNothing); err != nil {
		return err
	}
	if asked.TeamsBy != models.TeamsByColumn {
		return nil
	}
	if asked.TeamColumn == "" {
		return models.RefuseField("team_column", "say which column holds the teams")
	}
	return check("team_column", asked.TeamColumn)
}

// textIn returns what one of the site's columns holds as plain text, or "" if it is missing or hides a secret.
func textIn(item *models.Item, column string) string {
	value, _ := catalog.OwnColumn(item, column)
	if strings.Contains(value.Text, models.Mask) || !models.CheckText(column, value.Text, len(value.Text)).IsZero() {
		return ""
	}
	return strings.TrimSpace(value.Text)
}

// textInLikely is textIn for the first column with text whose name holds one of some words, the best word first.
func textInLikely(item *models.Item, words ...string) string {
	for _, word := range words {
		for _, cell := range item.Row {
			if cell.Value.Type != models.TypeText || !isColumnFor(cell.Column, item.Kind, word) {
				continue
			}
			if text := textIn(item, cell.Column); text != "" {
				return text
			}
		}
	}
	return ""
}

// isColumnFor takes "name", "name_en" and "feature_name" for an item's name, but not "owner_name" or "namespace".
// Any other word may stand anywhere in the column's name.
func isColumnFor(column string, kind models.Kind, word string) bool {
	if !kind.Spec().IsExtra(column) {
		return false
	}
	before, after, found := strings.Cut(strings.ToLower(strings.TrimPrefix(column, "column:")), word)
	if !found || word != wordForName {
		return found
	}
	wordsForItem := []string{"", string(kind), strings.TrimSuffix(kind.Spec().Key, "_id")}
	isAboutItem := slices.Contains(wordsForItem, strings.ReplaceAll(before, "_", ""))
	return isAboutItem && (after == "" || strings.HasPrefix(after, "_"))
}

const wordForName = "name"

func describe(item *models.Item, column string) string {
	if item.Meta.Description != "" || column == models.FromNothing {
		return ""
	}
	text := cmp.Or(textIn(item, column), textInLikely(item, "desc", "remark", "comment", "memo", "note", "title"))
	return models.Clip(text, models.MaxDescriptionChars)
}
