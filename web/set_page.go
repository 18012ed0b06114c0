package web

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
	"github.com/featreg/featreg/views/members"
	"github.com/featreg/featreg/views/ui"
)

// namesInShare is as many members' names as a box of the picture has room for.
const namesInShare = 3

// describeSet adds a feature set's members, and where they are read from.
func (b browsed) describeSet(r *request, detail *items.Detail) error {
	set := &items.SetDetail{}
	source := r.trimmedQuery(items.SourceParam)
	onlyTroubled := r.trimmedQuery("only") == items.OnlyProblems
	shares := map[string]*items.Share{}
	var kept []members.Member
	for at, id := range detail.Item.Members() {
		member := traceMember(b.Masked, id)
		member.Place = at + 1
		isTroubled := len(member.Problems) > 0
		if isTroubled {
			set.Troubled++
		}
		if member.Registration != nil {
			addSampleKeys(&set.Request, member.Registration.KeyRule())
		}
		for _, parameter := range (models.Chain{Source: member.Source, Feature: member.Feature}).Parameters() {
			set.Request.Set(parameter.Name, parameter.Default)
		}
		share := b.addToShare(shares, member)
		if (source == "" || source == share) && (isTroubled || !onlyTroubled) {
			kept = append(kept, member)
		}
	}
	for _, share := range shares {
		set.Shares = append(set.Shares, *share)
	}
	slices.SortFunc(set.Shares, func(a, b items.Share) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Key(), b.Key()))
	})
	if catalog.Sort(r.trimmedQuery("sort")) == catalog.ByHealth {
		if err := b.sortByHealth(r, detail.Item.ID, kept); err != nil {
			return err
		}
	}
	page, _ := r.pageNumber() // a bad number gives the first page
	set.Members = ui.SizedPageOf(kept, page, items.MembersShown)
	for i := range set.Members.Items {
		set.Members.Items[i].Name = b.ColumnName(set.Members.Items[i].Registration)
	}
	detail.Set = set
	detail.Problems = slices.DeleteFunc(slices.Clone(detail.Problems), isDeprecation) // each stands by its member
	return nil
}

// addToShare counts a member towards the place that it is read from, and returns the key of that share.
func (b browsed) addToShare(shares map[string]*items.Share, member members.Member) string {
	isLocal := member.Registration != nil && member.Registration.IsLocalFill(b.Assumptions())
	key := items.Share{Source: member.Source, IsLocal: isLocal}.Key()
	share := shares[key]
	if share == nil {
		share = &items.Share{Source: member.Source, IsLocal: isLocal}
		shares[key] = share
	}
	share.Count++
	if len(share.Names) < namesInShare {
		share.Names = append(share.Names, b.ColumnName(member.Registration))
	}
	return key
}

func isDeprecation(problem models.Problem) bool { return problem.Code == models.CodeDeprecated }

// traceMember follows a registration down to its source. It leaves out the name, which costs more to find.
func traceMember(in *catalog.Masked, id int64) members.Member {
	member := members.Member{ID: id}
	member.Registration = in.Item(member.Ref())
	member.Feature = in.Parent(member.Registration)
	member.Source = in.Parent(member.Feature)
	for _, item := range []*models.Item{member.Registration, member.Feature, member.Source} {
		if item == nil {
			break
		}
		for _, problem := range in.Problems(item.Ref()) {
			if !isDeprecation(problem) {
				member.Problems = append(member.Problems, problem)
			}
		}
		if item.Meta.Deprecated {
			member.Deprecated = true
			warning := models.Problem{Severity: models.SeverityWarning, Message: item.Deprecation()}
			member.Problems = append(member.Problems, warning)
		}
	}
	return member
}

func namedMember(in *catalog.Masked, id int64) members.Member {
	member := traceMember(in, id)
	member.Name = in.ColumnName(member.Registration)
	return member
}

// addSampleKeys makes up a value for each key that a rule needs.
func addSampleKeys(request *models.SampleKeys, rule models.KeyRule) {
	sample := models.SampleKey()
	for _, name := range rule.Names() {
		if name == "" || len(request.Values(name)) > 0 {
			continue
		}
		switch name {
		case models.VarEntityType:
			request.Set(name, sample.EntityType)
		case models.VarBucket:
			request.Set(name, sample.Bucket)
		default:
			request.Set(name, sample.Key)
		}
	}
}
