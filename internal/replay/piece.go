package replay

import (
	"slices"

	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/models"
)

// Limits on one piece of work.
const (
	maxPieceTasks   = 1000
	maxPieceBytes   = 4 << 20
	maxPieceLocated = 200

	// A replay of more than manySubjects reads half as many keys for each.
	manySubjects = 2000
	// maxTries is how many routers try an item in one round. One that can convert its values may try after as many
	// again, so that a fleet that cannot does not keep it from the few that can.
	maxTries = 3
)

// pieceFor returns the work that a router can do next, and what to remember of it. The work is nil if there is none.
func (p *progress) pieceFor(m *matcher) (*models.ReplayWork, replaystore.Leased) {
	keys := models.MaxReplayKeys
	if len(p.plan.subjects) > manySubjects {
		keys /= 2
	}
	piece := piece{work: &models.ReplayWork{Keys: keys}, sent: map[sentRow]bool{}}
	leased := replaystore.Leased{Keys: keys}
	makesNewReads := false
	for _, s := range p.plan.subjects {
		if len(leased.Tasks) == maxPieceTasks || piece.bytes >= maxPieceBytes {
			break
		}
		if !p.isOpen(s) || p.awaitedBy(s) != nil {
			continue
		}
		task := m.taskFor(s)
		if task == nil || !p.mayTry(s, m.offer.Router, task) {
			continue
		}
		piece.add(s, task)
		leased.Tasks = append(leased.Tasks, replaystore.LeasedTask{Ref: s.ref, Basis: s.basis, Convert: task.Convert})
		makesNewReads = makesNewReads || s.makesNewReads()
	}
	if len(leased.Tasks) == 0 {
		return nil, leased
	}
	if makesNewReads && m.offer.Locates {
		if stores := p.unlocated(); len(stores) > 0 {
			leased.Stores = stores[:min(len(stores), maxPieceLocated)]
			return p.locating(leased.Stores), leased
		}
	}
	return piece.work, leased
}

func (p *progress) mayTry(s *subject, router string, task *models.ReplayTask) bool {
	item, _ := p.itemOf(s)
	if item.Round != p.run.Round {
		return true
	}
	limit := maxTries
	if task.Convert && gap(item.Gap) == gapConversion {
		limit *= 2
	}
	return len(item.Tried) < limit && !slices.Contains(item.Tried, router)
}

// locating asks where some stores are. For that a router needs only the settings that featreg knows.
func (p *progress) locating(stores []string) *models.ReplayWork {
	work := &models.ReplayWork{}
	for _, store := range stores {
		source := p.plan.sources[store]
		work.Locate = append(work.Locate, rowOf(source.ForRouter(source.SourceType())))
	}
	return work
}

func rowOf(item *models.Item) models.Object { return models.JSON(item.AppendColumns(nil)).Object() }

// piece gathers tasks, with each of their rows once.
type piece struct {
	work  *models.ReplayWork
	sent  map[sentRow]bool
	bytes int
}

type sentRow struct {
	side *models.ReplayRows
	ref  models.Ref
}

func (p *piece) add(s *subject, task *models.ReplayTask) {
	p.work.Tasks = append(p.work.Tasks, *task)
	p.addChain(&p.work.Before, s.before)
	p.addChain(&p.work.After, s.after)
}

func (p *piece) addChain(side *models.ReplayRows, chain *models.Chain) {
	if chain == nil {
		return
	}
	add := func(rows *[]models.Object, item *models.Item) {
		if item == nil || p.sent[sentRow{side: side, ref: item.Ref()}] {
			return
		}
		p.sent[sentRow{side: side, ref: item.Ref()}] = true
		p.bytes += item.Bytes()
		*rows = append(*rows, rowOf(item))
	}
	add(&side.Datasources, chain.Source)
	add(&side.Features, chain.Feature)
	add(&side.Registrations, chain.Registration)
}
