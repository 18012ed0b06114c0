package routertest

import "github.com/featreg/featreg/models"

// Set returns a feature set as the feed sends it. Each column has the name of its member.
func Set(id int64, name string, members ...*models.Item) *models.Item {
	ids := make([]int64, len(members))
	byRef := map[models.Ref]*models.Item{}
	for i, member := range members {
		ids[i] = member.ID
		byRef[member.Ref()] = member
	}
	set := &models.Item{Kind: models.FeatureSet, ID: id, Meta: models.Meta{Name: name}}
	set.Row = set.Row.With(models.ColMembers, models.Text(string(models.MemberList(ids))))
	find := func(ref models.Ref) *models.Item { return byRef[ref] }
	served := models.ServedSet(set, models.DefaultAssumptions(), find)
	served.Meta.Name = name
	return served
}

// Named gives an item a name.
func Named(name string, item *models.Item) *models.Item {
	item.Meta.Name = name
	return item
}

// LocalFill returns a registration that a loader fills.
func LocalFill(id, keyType int64, loader string) *models.Item {
	registration := Registration(id, 0, keyType, "", "", loader, `{}`)
	registration.Row = registration.Row.With(models.ColRegisterType, models.Int(1))
	return registration
}
