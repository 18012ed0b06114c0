package replayer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/sample"
)

// side is one of the two ways in which a key is read.
type side int

const (
	before side = iota
	after
)

// task is a [models.ReplayTask] with its keys, and its counts so far.
type task struct {
	ref models.Ref
	// reads, recipes and views are by side. The first two may have nil.
	reads    [2]*models.ReplayRead
	recipes  [2]*models.Recipe
	views    [2]View
	converts bool
	// convertsAlike is set if equal texts in the stores make equal values.
	convertsAlike bool
	// sharesReads is set if its stores give all the features of an id in one read.
	sharesReads bool
	// readsGraph is set if either side runs a query for each id.
	readsGraph bool
	// parameters are the names of those that the feature has on either side.
	parameters []string
	keys       []key

	counts models.ReplayCounts
	cause  models.ReplayCause
}

// key is a sampled key with the id that it makes on each side. That is empty if none can be built.
type key struct {
	sampled *sample.Key
	ids     [2]string
	// arguments is equal for keys whose contexts give the task's parameters the same values.
	arguments string
}

func (r *Replayer) tasksOf(work *models.ReplayWork, views [2]View) []*task {
	typeOf := [2]map[int64]int64{sourceTypes(&work.Before), sourceTypes(&work.After)}
	tasks := make([]*task, len(work.Tasks))
	for i := range work.Tasks {
		given := &work.Tasks[i]
		reads := [2]*models.ReplayRead{given.Before, given.After}
		t := &task{ref: given.Ref, reads: reads, views: views, sharesReads: true}
		for s, read := range t.reads {
			if read == nil {
				continue
			}
			t.sharesReads = t.sharesReads && typeOf[s][read.SourceID] == models.SourceRedis
			t.readsGraph = t.readsGraph || typeOf[s][read.SourceID] == models.SourceDgraph
			t.parameters = append(t.parameters, views[s].Parameters(read.FeatureID).Names()...)
			if read.RegisterID != nil {
				t.recipes[s] = views[s].Recipe(*read.RegisterID)
			}
		}
		t.converts = given.Convert
		t.convertsAlike = !given.Convert || convertAlike(t.recipes[before], t.recipes[after])
		t.draw(r.Sampler, given.Samples, work.Keys)
		tasks[i] = t
	}
	return tasks
}

// sourceTypes is by the sources' ids.
func sourceTypes(rows *models.ReplayRows) map[int64]int64 {
	types := map[int64]int64{}
	for _, source := range itemsOf(models.Datasource, rows.Datasources) {
		types[source.ID] = source.Int(models.ColSourceType)
	}
	return types
}

func convertAlike(a, b *models.Recipe) bool {
	if a == nil || b == nil {
		return false
	}
	return a.MapFunc == b.MapFunc && a.Config.Get(models.KeyOperators) == b.Config.Get(models.KeyOperators)
}

// draw takes keys from each sample in turn. No two have the same id on either side, or the counts could be
// those of a single value. With too few it takes none.
func (t *task) draw(sampler *sample.Sampler, samples []models.ReplaySample, most int) {
	drawn := make([][]key, len(samples))
	for i := range samples {
		for _, sampled := range sampler.Draw(&samples[i]) {
			if k, usable := t.keyOf(sampled, &samples[i]); usable {
				drawn[i] = append(drawn[i], k)
			}
		}
	}
	taken := [2]map[string]bool{{}, {}}
	contexts := map[string]bool{}
	for _, k := range sample.InTurn(drawn) {
		if len(t.keys) == most {
			break
		}
		if taken[before][k.ids[before]] || taken[after][k.ids[after]] {
			continue
		}
		if len(contexts) == maxContexts && !contexts[k.arguments] {
			continue
		}
		contexts[k.arguments] = true
		for s, id := range k.ids {
			taken[s][id] = id != ""
		}
		t.keys = append(t.keys, k)
	}
	if len(t.keys) < models.MinReplayKeys {
		t.keys = nil
	}
}

// keyOf builds a sampled key's ids. A key that has none after the change is usable, and fails, only if it has
// one before.
func (t *task) keyOf(sampled *sample.Key, from *models.ReplaySample) (k key, usable bool) {
	k.sampled = sampled
	k.arguments = textOf(t.argumentsIn(sampled.Context))
	if sampled.Request == nil {
		swapped, isOurs := Swap(sampled.Text, from)
		if !isOurs {
			return k, false
		}
		k.ids = [2]string{sampled.Text, swapped}
	} else {
		for s, recipe := range t.recipes {
			if recipe != nil && recipe.Fault.IsZero() && sampled.Request.Lacks(recipe.Needs) == "" {
				k.ids[s] = recipe.Rule.Build(inputFor(recipe, sampled))
			}
		}
	}
	for s, id := range k.ids {
		if t.reads[s] == nil || !t.views[s].Admits(id) {
			k.ids[s] = ""
		}
	}
	if t.reads[before] == nil {
		return k, k.ids[after] != ""
	}
	return k, k.ids[before] != ""
}

// argumentsIn returns the part of a context that the task's parameters take. The rest must not reach its reads,
// which it may share with a task that has other parameters and other callers.
func (t *task) argumentsIn(context models.Context) models.Context {
	arguments := models.Context{}
	for _, name := range t.parameters {
		if value, given := context[name]; given {
			arguments[name] = value
		}
	}
	return arguments
}

// textOf is equal only for equal arguments.
func textOf(arguments models.Context) string {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		text = strconv.AppendQuote(append(text, name...), arguments[name])
	}
	return string(text)
}

// inputFor is empty for an assembled id.
func inputFor(recipe *models.Recipe, sampled *sample.Key) models.KeyInput {
	keys := sampled.Request.Values(recipe.Rule.KeyName())
	if len(keys) == 0 {
		return models.KeyInput{}
	}
	return recipe.Rule.Input(sampled.Request, keys[0])
}

func (t *task) result() models.ReplayResult {
	if t.counts.Keys < models.MinReplayKeys {
		return models.ReplayResult{Ref: t.ref, ReplayCounts: models.ReplayCounts{Unread: t.counts.Unread}}
	}
	return models.ReplayResult{Ref: t.ref, ReplayCounts: t.counts, Cause: t.cause}
}

// The most that one read asks of a store. Most stores read each value apart, and get a tenth.
const (
	maxBlockFeatures = 100
	maxBlockValues   = 5000
	apartDivisor     = 10
	// maxGraphKeys keeps a read within a graph's short timeout.
	maxGraphKeys = 20
)

// maxContexts limits the different values that a task's parameters get, since each needs reads of its own.
const maxContexts = models.MinReplayKeys

// group is tasks that read the same ids and arguments from the same sources, and so can share their reads.
type group struct{ tasks []*task }

func groupTasks(tasks []*task) []*group {
	type likeness struct {
		sources [2]int64
		ids     string
	}
	var groups []*group
	filling := map[likeness]*group{}
	for _, t := range tasks {
		var ids strings.Builder
		for _, k := range t.keys {
			for _, id := range k.ids {
				ids.WriteString(id)
				ids.WriteByte(0)
			}
			ids.WriteString(k.arguments)
			ids.WriteByte(0)
		}
		like := likeness{ids: ids.String()}
		for s, read := range t.reads {
			if read != nil {
				like.sources[s] = read.SourceID
			}
		}
		g := filling[like]
		if g == nil || len(g.tasks) == t.share(maxBlockFeatures) {
			g = &group{}
			filling[like] = g
			groups = append(groups, g)
		}
		g.tasks = append(g.tasks, t)
	}
	return groups
}

// share returns how much of a limit the task's stores get.
func (t *task) share(limit int) int {
	if t.sharesReads {
		return limit
	}
	return limit / apartDivisor
}

// block is as many of a group's cells as one read takes.
type block struct {
	// doubtful are those that have not been counted yet.
	doubtful []cell
	// context has the arguments, which are the same for all its cells.
	context models.Context
}

// cell is one key of one task.
type cell struct {
	task  *task
	key   *key
	reads []Reading
	// cause is why the last read with the change failed, if it did.
	cause models.ReplayCause
	// converted has each side's last short value, since the next read usually finds it again.
	converted *[2]conversion
}

// conversion is a stored text, and the reading that it made.
type conversion struct {
	Reading
	stored string
}

func (g *group) blocks() []*block {
	first := g.tasks[0]
	keysEach := first.share(maxBlockValues) / len(g.tasks)
	if first.readsGraph {
		keysEach = min(keysEach, maxGraphKeys)
	}
	byArguments := map[string][]int{}
	for i, k := range first.keys {
		byArguments[k.arguments] = append(byArguments[k.arguments], i)
	}
	var blocks []*block
	for _, arguments := range slices.Sorted(maps.Keys(byArguments)) {
		for positions := range slices.Chunk(byArguments[arguments], keysEach) {
			blocks = append(blocks, g.blockOf(positions))
		}
	}
	return blocks
}

// blockOf takes the keys at some positions from each task.
func (g *group) blockOf(positions []int) *block {
	first := g.tasks[0]
	b := &block{
		doubtful: make([]cell, 0, len(positions)*len(g.tasks)),
		context:  first.argumentsIn(first.keys[positions[0]].sampled.Context),
	}
	for _, t := range g.tasks {
		for _, i := range positions {
			b.doubtful = append(b.doubtful, cell{task: t, key: &t.keys[i]})
		}
	}
	return b
}
