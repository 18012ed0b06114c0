package router

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// index is the catalog at one moment, parsed for reading. It is immutable, and
// shares structure with the one before, so a small publish costs the same at any size.
type index struct {
	sources  *btree.Map[int64, *source]
	features *btree.Map[int64, *feature]
	recipes  *btree.Map[int64, *models.Recipe]
	sets     *btree.Map[int64, *FeatureSet]
	// setsByName is by [models.FoldName].
	setsByName *btree.Map[string, *FeatureSet]
	cursor     models.Cursor
}

type source struct {
	store.Source
	id         int64
	sourceType *models.SourceType
	file       string
	fault      error   // why it cannot be read
	health     *health // shared by all its versions
}

type feature struct {
	store.Feature
	id, sourceID int64
	// deleted marks a feature that is gone. It stays in the index,
	// so that reading one still counts as an error in its usage.
	deleted bool
	usage   *counters // shared by all its versions
	// lastCheck saves each read from checking the config again.
	lastCheck atomic.Pointer[configCheck]
}

// configCheck is the result of checking a feature's config against a source type.
type configCheck struct {
	sourceType *models.SourceType
	fault      error
	parameters models.Parameters
}

func emptyIndex() *index {
	return &index{
		sources:    new(btree.Map[int64, *source]),
		features:   new(btree.Map[int64, *feature]),
		recipes:    new(btree.Map[int64, *models.Recipe]),
		sets:       new(btree.Map[int64, *FeatureSet]),
		setsByName: new(btree.Map[string, *FeatureSet]),
	}
}

// with returns the index after some edits. Calls on one index must not overlap.
func (x *index) with(assumptions models.Assumptions, edits []models.Edit) *index {
	next := &index{
		sources:    x.sources.Copy(),
		features:   x.features.Copy(),
		recipes:    x.recipes.Copy(),
		sets:       x.sets.Copy(),
		setsByName: x.setsByName.Copy(),
		cursor:     x.cursor,
	}
	for _, edit := range edits {
		switch edit.Kind {
		case models.Datasource:
			next.setSource(assumptions, edit.ID, edit.After)
		case models.Feature:
			next.setFeature(edit.ID, edit.After)
		case models.Registration:
			next.setRecipe(assumptions, edit.ID, edit.After)
		case models.FeatureSet:
			next.setFeatureSet(edit.ID, edit.After)
		}
	}
	return next
}

// setSource deletes the source if item is nil.
func (x *index) setSource(assumptions models.Assumptions, id int64, item *models.Item) {
	if item == nil {
		x.sources.Delete(id)
		return
	}
	s := parseSource(assumptions, item)
	if old, exists := x.sources.Get(s.id); exists {
		s.health = old.health
	}
	x.sources.Set(s.id, s)
}

// setFeature marks the feature as deleted if item is nil.
func (x *index) setFeature(id int64, item *models.Item) {
	f := &feature{id: id, deleted: item == nil, usage: new(counters)}
	if item != nil {
		f.sourceID = item.Int(models.ColSourceID)
		f.Config = item.Config()
		f.Field = f.Config.Get(models.KeyField).Text()
	}
	if old, exists := x.features.Get(id); exists {
		f.usage = old.usage
	}
	x.features.Set(id, f)
}

// setRecipe deletes the registration if item is nil.
func (x *index) setRecipe(assumptions models.Assumptions, id int64, item *models.Item) {
	if item == nil {
		x.recipes.Delete(id)
		return
	}
	x.recipes.Set(id, item.Recipe(assumptions))
}

func parseSource(assumptions models.Assumptions, item *models.Item) *source {
	s := &source{
		Source:     store.Source{Config: item.Config()},
		id:         item.ID,
		sourceType: item.SourceType(),
		health:     new(health),
	}
	if s.sourceType == nil {
		s.fault = fmt.Errorf("source_type %s is unknown", item.Text(models.ColSourceType))
		return s
	}
	s.file = s.sourceType.RouterFile(s.Config)
	s.fault = asError(models.SettingsFault(assumptions, item.Ref(), s.Config, s.sourceType.SourceSettings))
	return s
}

func asError(why models.Message) error {
	if why.IsZero() {
		return nil
	}
	return errors.New(why.String())
}

var (
	errNoFeature = errors.New("no such feature")
	errNoSource  = errors.New("no such source")
)

// resolve finds a feature and its source, either of which may be nil, and why it cannot be read.
func (x *index) resolve(assumptions models.Assumptions, featureID int64) (*feature, *source, error) {
	f, _ := x.features.Get(featureID)
	if f == nil || f.deleted {
		return f, nil, errNoFeature
	}
	s, _ := x.sources.Get(f.sourceID)
	if s == nil {
		return f, nil, errNoSource
	}
	if s.fault != nil {
		return f, s, s.fault
	}
	return f, s, f.checkConfig(assumptions, s.sourceType).fault
}

func (f *feature) checkConfig(assumptions models.Assumptions, sourceType *models.SourceType) *configCheck {
	if last := f.lastCheck.Load(); last != nil && last.sourceType == sourceType {
		return last
	}
	ref := models.Ref{Kind: models.Feature, ID: f.id}
	check := &configCheck{
		sourceType: sourceType,
		fault:      asError(models.SettingsFault(assumptions, ref, f.Config, sourceType.FeatureSettings)),
		parameters: sourceType.Parameters(f.Config),
	}
	f.lastCheck.Store(check)
	return check
}
