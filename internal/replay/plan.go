package replay

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// plan lists what to read for a change, on one published catalog. It holds secrets, and is never modified.
type plan struct {
	// subjects are in the order of their sources and features, so that a piece of work reads few stores.
	subjects []*subject
	byRef    map[models.Ref]*subject
	// sources has one of the published or edited sources of each store, and holders the teams of the published
	// ones. A store goes by its [models.Item.SourceIdentity].
	sources map[string]*models.Item
	holders map[string][]string
}

// subject is a registration that a change affects, or a feature that is read without one.
type subject struct {
	ref   models.Ref
	title string
	// before is nil for a new item, and after for a deleted one. To a router, LOCAL_FILL is as good as absent.
	before, after *models.Chain
	// basis is a hash of all their rows.
	basis int64
	sets  []*models.Item
	// gap is set if no router could ever replay it.
	gap gap
	// extra is set for a feature that has registrations. It stands for the ids that none of them builds, and has
	// a verdict only if callers ask for such ids.
	extra bool

	// keyName is the sort of key that it is read for now, or will be if it is new. It is empty for a feature.
	keyName string
	// ownIDs picks its ids among the assembled ones of its feature. It is nil if those are of no use.
	ownIDs *models.ReplaySample
	// reconverts is set if it gets another map_func or other operators.
	reconverts bool
	reaches    []reach
}

// subjectBytes is about what a subject holds besides its items.
const subjectBytes = 700

func weighPlan(p *plan) cache.Weight {
	w := cache.Weight{Own: (len(p.subjects) + len(p.sources)) * subjectBytes}
	for _, s := range p.subjects {
		if s.after != nil {
			w.Items += s.after.Feature.Bytes() + s.after.Registration.Bytes()
		}
	}
	return w
}

// chains returns those of before and after that the subject has.
func (s *subject) chains() []*models.Chain {
	return slices.DeleteFunc([]*models.Chain{s.before, s.after}, func(chain *models.Chain) bool { return chain == nil })
}

func (s *subject) isNew() bool     { return s.before == nil }
func (s *subject) isDeleted() bool { return s.after == nil }

func (s *Service) planOf(c *state.Call, change *store.Change) (*plan, error) {
	key := state.PartKey{Of: change.Fingerprint, Part: c.OutcomeKey(change) + " " + state.ChangeSubject(change.ID)}
	return state.CachedWithRoom(s.plans, key, c.RoomFor(change.Tally.Total()), func() (*plan, error) {
		reader := *c
		reader.Actor = state.Operator() // a router may not read history, but its work is made from that
		return makePlan(&reader, change)
	})
}

func makePlan(c *state.Call, change *store.Change) (*plan, error) {
	edits, err := c.EditsOf(change)
	if err != nil {
		return nil, err
	}
	published, after, err := c.BeforeAndAfter(change, edits)
	if err != nil {
		return nil, err
	}
	earlier, err := c.EarlierStagesOf(change)
	if err != nil {
		return nil, err
	}
	p := planner{before: withoutStages(published, earlier), after: after, sources: map[*models.Item]sourceFacts{}}
	made := &plan{
		byRef:   map[models.Ref]*subject{},
		sources: map[string]*models.Item{},
		holders: map[string][]string{},
	}
	for _, affected := range catalog.AffectedBy(published, after, edits) {
		if s := p.subjectOf(affected.Ref); s != nil {
			made.subjects = append(made.subjects, s)
			made.byRef[s.ref] = s
		}
	}
	slices.SortFunc(made.subjects, compareSubjects)

	for source, facts := range p.sources {
		made.sources[facts.store] = source
	}
	for entry := range published.All(models.Datasource) {
		source := published.Unmasked(entry.Item.Ref())
		store := p.factsOf(source).store
		made.sources[store] = source
		if !slices.Contains(made.holders[store], source.Meta.Team) {
			made.holders[store] = append(made.holders[store], source.Meta.Team)
		}
	}
	return made, nil
}

// withoutStages undoes a change's earlier stages. Reviewers approved the way from there, and what lies between two
// stages may differ from both ends.
func withoutStages(published *catalog.Catalog, earlier state.EarlierStages) *catalog.Catalog {
	if len(earlier.Edits) == 0 {
		return published
	}
	undo := make([]models.Edit, len(earlier.Edits))
	for i, edit := range earlier.Edits {
		undo[i] = models.Edit{Kind: edit.Kind, ID: edit.ID, Before: published.Unmasked(edit.Ref()), After: edit.Before}
	}
	return published.Apply(published.Revision, undo)
}

func compareSubjects(a, b *subject) int {
	place := func(s *subject) (source, feature int64) {
		if chains := s.chains(); len(chains) > 0 {
			return chains[0].Source.ID, chains[0].Feature.ID
		}
		return 0, 0
	}
	aSource, aFeature := place(a)
	bSource, bFeature := place(b)
	return cmp.Or(cmp.Compare(aSource, bSource), cmp.Compare(aFeature, bFeature), a.ref.Compare(b.ref))
}

// planner makes the subjects of one plan.
type planner struct {
	before, after *catalog.Catalog
	sources       map[*models.Item]sourceFacts
}

// sourceFacts are worked out once, since thousands of subjects may share a source.
type sourceFacts struct {
	store  string
	digest models.Digest
	// reviewed is set if the source reads as the published one of its id does.
	reviewed bool
	// redirectsSecret is set if it holds a secret, and a setting that featreg does not know is edited.
	redirectsSecret bool
}

func (p *planner) factsOf(source *models.Item) sourceFacts {
	facts, known := p.sources[source]
	if !known {
		published := p.before.Unmasked(source.Ref())
		facts = sourceFacts{
			store:           source.SourceIdentity(),
			digest:          source.Digest(),
			reviewed:        models.ReadAlike(published, source),
			redirectsSecret: redirectsSecret(published, source),
		}
		p.sources[source] = facts
	}
	return facts
}

// subjectOf returns nil for an item that has no verdict of its own.
func (p *planner) subjectOf(ref models.Ref) *subject {
	if ref.Kind != models.Feature && ref.Kind != models.Registration {
		return nil
	}
	s := &subject{ref: ref, before: chainIn(p.before, ref), after: chainIn(p.after, ref)}
	holder := p.after
	if holder.Item(ref) == nil {
		holder = p.before
	}
	if holder.Item(ref) == nil {
		return nil // an earlier stage added it, and this one deletes it
	}
	s.title = holder.Item(ref).Title()

	switch {
	case ref.Kind == models.Feature:
		if !p.describeFeature(s) {
			return nil
		}
	case s.isNew() && s.isDeleted():
		s.gap = gapNotRouted
	default:
		p.describeRegistration(s)
	}
	if ref.Kind == models.Registration {
		s.title = models.ColumnName(holder.Item(ref), holder.Assumptions(), holder.Item)
		s.sets = holder.SetsOf(ref)
	}
	s.basis = p.basisOf(s)
	s.reaches = p.reachesOf(s)
	return s
}

// chainIn returns what an item reads through, with its secrets, or nil if it is not read through a router.
func chainIn(in *catalog.Catalog, ref models.Ref) *models.Chain {
	masked, whole := in.ChainOf(ref)
	if !whole {
		return nil
	}
	chain := &models.Chain{Source: in.Unmasked(masked.Source.Ref()), Feature: in.Unmasked(masked.Feature.Ref())}
	if ref.Kind == models.Registration {
		chain.Registration = in.Unmasked(ref)
	}
	return chain
}

// describeFeature reports whether the feature's registrations leave anything to say about it.
func (p *planner) describeFeature(s *subject) bool {
	if s.isNew() {
		s.gap = gapUnregistered
		return !s.isDeleted() && p.after.CountDependents(s.ref) == 0
	}
	s.ownIDs = &models.ReplaySample{Of: models.SampleOfFeature, ID: s.ref.ID}
	for id := range p.before.Dependents(s.ref) {
		affixes := affixesOf(p.before.Item(models.Ref{Kind: models.Registration, ID: id}).KeyRule())
		if affixes == (models.Affixes{}) {
			return false // every id may be that registration's
		}
		s.extra = true
		if !slices.Contains(s.ownIDs.Skip, affixes) {
			s.ownIDs.Skip = append(s.ownIDs.Skip, affixes)
		}
	}
	return true
}

func (p *planner) describeRegistration(s *subject) {
	if s.isNew() {
		s.keyName = s.after.Registration.KeyRule().KeyName()
		return
	}
	was := s.before.Registration
	s.keyName = was.KeyRule().KeyName()
	if s.isDeleted() {
		s.ownIDs = idsOfDeleted(p.before, was)
		return
	}
	is := s.after.Registration
	s.ownIDs = idsToSwap(p.before, was, is.KeyRule())
	s.reconverts = was.Text(models.ColMapFunc) != is.Text(models.ColMapFunc) || operatorsOf(was) != operatorsOf(is)
}

func operatorsOf(registration *models.Item) string {
	return registration.Config().Get(models.KeyOperators).Text()
}

func (p *planner) basisOf(s *subject) int64 {
	const oddNumber = 0x9e3779b97f4a7c15 // so that the two sides do not weigh the same
	var basis models.Digest
	for _, chain := range [...]*models.Chain{s.before, s.after} {
		basis *= oddNumber
		if chain != nil {
			basis += p.factsOf(chain.Source).digest + chain.Feature.Digest() + chain.Registration.Digest()
		}
	}
	return int64(basis)
}
