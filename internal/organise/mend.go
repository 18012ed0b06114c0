package organise

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Mending is a mend with the operation that makes it.
type Mending struct {
	models.Mend
	Op models.Op
}

// Mends lists, by kind and id, the mends of the items that a filter picks. An answer that would only uncover
// another error is left out, since a person has to look at that item.
func (s Site) Mends(filter models.MendFilter) ([]Mending, error) {
	refs, err := s.pick(filter)
	if err != nil {
		return nil, err
	}
	var mendings []Mending
	var edits []models.Edit
	for _, ref := range refs {
		item := s.Catalog.Item(ref)
		inTeam := filter.Team == "" || item.Meta.Team == models.NameKey(filter.Team)
		if !inTeam || !s.MayEdit(item.Meta.Team) || item.Copies > 0 {
			continue
		}
		value, mended := answers(item, s.Catalog.Problems(ref))
		if len(mended) == 0 {
			continue
		}
		after, faults := s.Schema.Table(ref.Kind).Patch(item, item, value)
		if len(faults) > 0 {
			continue
		}
		edit := models.EditOf(item, after)
		edits = append(edits, edit)
		mend := models.Mend{Ref: ref, Problems: mended, Diff: edit.Diff()}
		mendings = append(mendings, Mending{Mend: mend, Op: s.put(ref, value)})
	}
	fails := map[models.Ref]bool{}
	for _, problem := range s.Catalog.ProblemsAddedBy(edits) {
		fails[problem.Ref()] = fails[problem.Ref()] || problem.IsError()
	}
	return slices.DeleteFunc(mendings, func(mending Mending) bool { return fails[mending.Ref] }), nil
}

// pick lists the items that a filter names, or else those of its kind that have problems.
func (s Site) pick(filter models.MendFilter) ([]models.Ref, error) {
	if !filter.Kind.Valid() && (filter.Kind != "" || len(filter.Items) > 0) {
		return nil, models.RefuseField("kind", "kind must be datasource, feature, registration or featureset")
	}
	var refs []models.Ref
	for _, idOrName := range filter.Items {
		ref, err := s.Catalog.Resolve(filter.Kind, idOrName)
		if err != nil {
			return nil, err
		}
		if s.Catalog.Item(ref) == nil {
			return nil, models.Refuse(models.NotFound, "there is no %s", ref)
		}
		refs = append(refs, ref)
	}
	if len(filter.Items) == 0 {
		for problem := range s.Catalog.AllProblems() {
			if (filter.Kind == "" || filter.Kind == problem.Kind) && answerTo(problem) != nil {
				refs = append(refs, problem.Ref())
			}
		}
	}
	slices.SortFunc(refs, models.Ref.Compare)
	return slices.Compact(refs), nil
}

// answer returns a column's new value, given the item as the answers before it have left it. It reports false if
// there is more than one thing that the author may have meant.
type answer func(item *models.Item, problem models.Problem) (string, bool)

// answerTo returns nil for a problem that takes a person's judgement. A blank in a prefix is one of those:
// the writer's keys may well have it.
func answerTo(problem models.Problem) answer {
	switch {
	case problem.Code == models.CodeMisspeltKey:
		return respellKey
	case problem.Code == models.CodeInvalidJSON:
		return doubleQuotes
	case problem.Code == models.CodeSuspectText && problem.Field == models.ColMapFunc:
		return tidyMapFunc
	case problem.Code == models.CodePersonaKey && problem.Field == models.ColKeyPrefix:
		return dropPersonaPrefix
	}
	return nil
}

// answers returns the fields that mend some of an item's problems, and which those are.
func answers(item *models.Item, problems []models.Problem) (value models.Object, mended []models.Problem) {
	item = item.Clone()
	for _, problem := range problems {
		answer := answerTo(problem)
		if answer == nil {
			continue
		}
		text, isSure := answer(item, problem)
		if !isSure {
			continue
		}
		column, _, _ := strings.Cut(problem.Field, ".")
		item.Row = item.Row.With(column, models.Text(text))
		value = value.With(column, item.Field(column))
		mended = append(mended, problem)
	}
	return value, mended
}

// respellKey renames the only key that is nearly the wanted one, in its place.
func respellKey(item *models.Item, problem models.Problem) (string, bool) {
	_, wanted, _ := strings.Cut(problem.Field, ".")
	config := item.Config().With(wanted, "") // it may be there, but empty
	misspelt := models.Misspellings(config, wanted)
	if len(misspelt) != 1 || strings.Contains(string(config.Get(misspelt[0])), models.Mask) {
		return "", false
	}
	at := slices.IndexFunc(config, func(member models.Member) bool { return member.Key == misspelt[0] })
	config[at].Key = wanted
	return string(config.JSON()), true
}

// doubleQuotes mends an object whose strings are all in single quotes.
func doubleQuotes(item *models.Item, problem models.Problem) (string, bool) {
	text := item.Text(problem.Field)
	if strings.ContainsAny(text, `"\`) || strings.Contains(text, models.Mask) {
		return "", false
	}
	document := models.Text(strings.ReplaceAll(text, "'", `"`)).Document()
	return string(document), document.IsObject()
}

// tidyMapFunc drops blanks at the ends and narrows full-width letters, which no name in the calling app has.
func tidyMapFunc(item *models.Item, _ models.Problem) (string, bool) {
	name := item.Text(models.ColMapFunc)
	tidied := strings.TrimSpace(models.Narrow(name))
	return tidied, tidied != name && tidied != ""
}

// dropPersonaPrefix removes the prefix that the persona service adds itself.
func dropPersonaPrefix(item *models.Item, problem models.Problem) (string, bool) {
	isRepeat := problem.Message.String() == models.RepeatsPersonaPrefix().String()
	return "", isRepeat && item.Text(models.ColKeyPrefix) == models.PersonaPrefix
}
