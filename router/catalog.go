package router

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// catalog is the three tables at one moment, parsed for reading. It is immutable, and
// shares structure with the one before, so a small publish costs the same at any size.
type catalog struct {
	sources  *btree.Map[int64, *source]
	features *btree.Map[int64, *feature]
	recipes  *btree.Map[int64, *models.Recipe]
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
	// deleted features stay, so that reading one still counts as an error in its usage.
	deleted bool
	usage   *counters // shared by all its versions
	// verdict remembers the check against a source type, which reads do not repeat.
	verdict atomic.Pointer[verdict]
}

type verdict struct {
	sourceType *models.SourceType
	fault      error
}

func emptyCatalog() *catalog {
	return &catalog{new(btree.Map[int64, *source]), new(btree.Map[int64, *feature]), new(btree.Map[int64, *models.Recipe])}
}

// with returns the catalog after some edits. Calls on one catalog must not overlap.
func (c *catalog) with(site models.Assumptions, edits []models.Edit) *catalog {
	next := &catalog{c.sources.Copy(), c.features.Copy(), c.recipes.Copy()}
	for _, edit := range edits {
		switch item := edit.After; {
		case edit.Kind == models.Feature:
			next.setFeature(edit.ID, item)
		case edit.Kind == models.Datasource && item != nil:
			next.setSource(parseSource(site, item))
		case edit.Kind == models.Datasource:
			next.sources.Delete(edit.ID)
		case item != nil:
			next.recipes.Set(edit.ID, item.Recipe(site))
		default:
			next.recipes.Delete(edit.ID)
		}
	}
	return next
}

func (c *catalog) setSource(s *source) {
	s.health = new(health)
	if old, replaced := c.sources.Set(s.id, s); replaced {
		s.health = old.health
	}
}

func (c *catalog) setFeature(id int64, item *models.Item) {
	f := &feature{id: id, deleted: item == nil, usage: new(counters)}
	if item != nil {
		f.Config, f.sourceID = item.Config(), item.Int(models.ColSourceID)
		f.Field = f.Config.Get(models.KeyField).Text()
	}
	if old, replaced := c.features.Set(id, f); replaced {
		f.usage = old.usage
	}
}

func parseSource(site models.Assumptions, item *models.Item) *source {
	s := &source{Source: store.Source{Config: item.Config()}, id: item.ID, sourceType: item.SourceType()}
	if s.sourceType == nil {
		s.fault = fmt.Errorf("source_type %s is unknown", item.Text(models.ColSourceType))
		return s
	}
	s.file = s.sourceType.RouterFile(s.Config)
	s.fault = asError(models.SettingsFault(site, item.Ref(), s.Config, s.sourceType.SourceSettings))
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
func (c *catalog) resolve(site models.Assumptions, featureID int64) (*feature, *source, error) {
	f, _ := c.features.Get(featureID)
	if f == nil || f.deleted {
		return f, nil, errNoFeature
	}
	s, _ := c.sources.Get(f.sourceID)
	if s == nil {
		return f, nil, errNoSource
	}
	if s.fault != nil {
		return f, s, s.fault
	}
	v := f.verdict.Load()
	if v == nil || v.sourceType != s.sourceType {
		ref := models.Ref{Kind: models.Feature, ID: f.id}
		v = &verdict{s.sourceType, asError(models.SettingsFault(site, ref, f.Config, s.sourceType.FeatureSettings))}
		f.verdict.Store(v)
	}
	return f, s, v.fault
}
