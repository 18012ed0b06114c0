package router

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/store"
)

// Limits on one call. A caller's own deadline applies if it is sooner.
const (
	MaxBatchTime = 45 * time.Second
	MaxGroupTime = 46 * time.Second
	MaxIDs       = 10_000    // in a batch
	MaxFeatures  = 2_000     // in a batch
	MaxValues    = 1_000_000 // ids times features, over all the batches of a call
	MaxGroups    = 256
	MaxIDBytes   = 1024
)

// Batch asks for some features of some ids. Repeats are read once.
type Batch struct {
	IDs        []string `json:"ids"`
	FeatureIDs []int64  `json:"featureIds"`
	// Context fills the features' parameters by name. A value that is not allowed fails only the features that take it.
	Context models.Context `json:"context,omitempty"`
}

// GetFeature reads some features of one id.
func (r *Router) GetFeature(ctx context.Context, id string, featureIDs []int64) (*Result, error) {
	return r.GetFeatureBatch(ctx, []string{id}, featureIDs)
}

// GetFeatureBatch reads some features of some ids. A source that fails or runs out of time
// costs only its own features, and is named in the result. The error, a [*models.Error],
// is for a call that is past a limit or comes before the router is ready.
func (r *Router) GetFeatureBatch(ctx context.Context, ids []string, featureIDs []int64) (*Result, error) {
	results, err := r.GetFeatureBatchGroup(ctx, []Batch{{IDs: ids, FeatureIDs: featureIDs}})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// GetFeatureBatchGroup reads several batches in parallel, and returns a result for each. Only a [Batch] can give
// parameters other values than their defaults.
func (r *Router) GetFeatureBatchGroup(ctx context.Context, groups []Batch) ([]*Result, error) {
	return r.View().GetFeatureBatchGroup(ctx, groups)
}

// GetFeatureBatchGroup is [Router.GetFeatureBatchGroup] on the view's items. Every read
// of the stores comes through here, whichever call asked for it.
func (v View) GetFeatureBatchGroup(ctx context.Context, groups []Batch) ([]*Result, error) {
	if err := v.Admit(groups...); err != nil {
		return nil, err
	}
	if len(groups) == 1 {
		return []*Result{v.read(ctx, groups[0])}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, MaxGroupTime)
	defer cancel()
	results := make([]*Result, len(groups))
	var reading sync.WaitGroup
	for i, batch := range groups {
		reading.Go(func() { results[i] = v.read(ctx, batch) })
	}
	reading.Wait()
	return results, nil
}

// Admit returns why a call with these batches is refused, or nil.
func (v View) Admit(groups ...Batch) error {
	if !v.trial && !v.router.Ready() {
		return models.Refuse(models.Unavailable, "the router has not loaded its features yet")
	}
	values := 0
	for _, batch := range groups {
		values += len(batch.IDs) * len(batch.FeatureIDs)
		if err := CheckSize(len(groups), len(batch.IDs), len(batch.FeatureIDs), values); err != nil {
			return err
		}
		for _, id := range batch.IDs {
			if err := CheckID(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckSize refuses a call that is past one of the limits.
func CheckSize(groups, ids, features, values int) error {
	if groups > MaxGroups || ids > MaxIDs || features > MaxFeatures || values > MaxValues {
		return models.Refuse(models.TooLarge,
			"a call can have %s batches of %s ids and %s features, and %s values in all",
			MaxGroups, MaxIDs, MaxFeatures, MaxValues)
	}
	return nil
}

// CheckID refuses an id that is too long.
func CheckID(id string) error {
	if len(id) > MaxIDBytes {
		return models.Refuse(models.TooLarge, "an id takes %s bytes, and the limit is %s", len(id), MaxIDBytes)
	}
	return nil
}

// job is one source's share of a batch.
type job struct {
	store.Batch
	source *source
	// The batch's cells may be read only once the job has ended without an error: a store that
	// is late may still be writing them.
	ended bool
	err   error
	took  time.Duration
	// counts sums up the reads of its features, once the result is finished.
	counts models.Outcomes
	// states counts each feature's cells by their state.
	states [][store.Failed + 1]int32
}

func (v View) read(ctx context.Context, batch Batch) *Result {
	result := newResult(batch)
	result.call = memory.Of(ctx)
	if len(result.IDs) == 0 {
		return result
	}
	jobs := v.plan(result, batch.Context)
	v.run(ctx, jobs)
	result.finish()
	v.sampleIDs(result, batch.Context)
	if !v.trial {
		v.count(result, jobs)
	}
	return result
}

// count adds a finished batch to the usage of its features and the health of their sources.
func (v View) count(result *Result, jobs []*job) {
	for _, j := range jobs {
		j.countStates()
	}
	v.router.countFeatures(result)
	for _, j := range jobs {
		j.source.health.add(j)
	}
}

// countFeatures also sums up each job's counts.
func (r *Router) countFeatures(result *Result) {
	reads := int64(len(result.IDs))
	r.usageMu.Lock()
	defer r.usageMu.Unlock()
	for i := range result.columns {
		c := &result.columns[i]
		if c.feature == nil || c.wasAbandonedEarly() {
			continue
		}
		misses, failures, micros := int64(0), reads, int64(0)
		if c.err == nil {
			states := &c.job.states[c.position]
			misses, failures = int64(states[store.Missing]), int64(states[store.Failed])
		}
		if c.job != nil {
			micros = c.job.took.Microseconds()
			c.job.counts.AddCall(reads, misses, failures, 0)
		}
		c.feature.usage.addCall(reads, misses, failures, micros)
	}
}

// wasAbandonedEarly reports whether the caller hung up so soon that it says nothing about the feature. Later it
// does: callers give up on a frozen store long before the store's own timeout.
func (c *column) wasAbandonedEarly() bool {
	const patience = 50 * time.Millisecond
	fault := c.fault()
	return fault != nil && errors.Is(fault, context.Canceled) && (c.job == nil || c.job.took < patience)
}

// countStates goes through the cells once, in the order in which they lie in memory.
func (j *job) countStates() {
	if j.err != nil {
		return
	}
	states := make([][store.Failed + 1]int32, len(j.Features))
	for id := range j.IDs {
		row := j.Row(id)
		for feature := range row {
			states[feature][row[feature].State]++
		}
	}
	j.states = states
}

// plan groups the result's features by source.
func (v View) plan(result *Result, values models.Context) []*job {
	var jobs []*job
	bySource := map[*source]*job{}
	for i, featureID := range result.FeatureIDs {
		f, s, err := v.index.resolve(v.router.assumptions, featureID)
		if err != nil {
			result.columns[i] = column{feature: f, err: err}
			continue
		}
		asked := f.Feature
		asked.Arguments, err = f.checkConfig(v.router.assumptions, s.sourceType).parameters.Fill(values)
		if err != nil {
			result.columns[i] = column{feature: f, err: err}
			continue
		}
		j := bySource[s]
		if j == nil {
			batch := store.Batch{Site: v.router.assumptions, Source: s.Source, IDs: result.IDs, Fresh: v.trial}
			if len(jobs) == 0 { // most batches have one source
				batch.Features = make([]store.Feature, 0, len(result.FeatureIDs))
			}
			j = &job{Batch: batch, source: s}
			bySource[s] = j
			jobs = append(jobs, j)
		}
		result.columns[i] = column{feature: f, job: j, position: len(j.Features)}
		j.Features = append(j.Features, asked)
	}
	return jobs
}

// run reads the jobs in parallel. It returns at the deadline even if a store does not.
func (v View) run(ctx context.Context, jobs []*job) {
	ctx, cancel := context.WithTimeout(ctx, MaxBatchTime)
	defer cancel()
	type outcome struct {
		job *job
		err error
	}
	start := time.Now()
	outcomes := make(chan outcome, len(jobs))
	for _, j := range jobs {
		go func() { outcomes <- outcome{job: j, err: v.runJob(ctx, j)} }()
	}
	for range jobs {
		select {
		case o := <-outcomes:
			o.job.end(o.err, time.Since(start))
		case <-ctx.Done():
		}
	}
	for _, j := range jobs {
		if !j.ended {
			j.end(ctx.Err(), time.Since(start))
		}
	}
}

// runJob reads a job within the memory of its call. It returns when the store does, however late that is.
func (v View) runJob(ctx context.Context, j *job) error {
	call := memory.Of(ctx)
	finish, err := call.StartRead(j.source.file, j.waitingBytes())
	if err != nil {
		return err
	}
	err = v.router.clients.use(j.source, func(c store.Client) error { return j.read(ctx, c) })
	finish()
	if err == nil && call != nil {
		err = call.Take(j.textBytes())
	}
	if err != nil {
		j.Batch = store.Batch{} // nothing accounts for its cells, and the call may go on waiting for other stores
	}
	return err
}

func (j *job) end(err error, took time.Duration) {
	j.ended = true
	j.err = err
	j.took = took
}

// read keeps a site's faulty driver from taking the other sources down with it.
func (j *job) read(ctx context.Context, client store.Client) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the driver panicked: %v", cause)
		}
	}()
	j.Prepare()
	return client.Read(ctx, &j.Batch)
}

// Fields returns some of the fields that a feature's source holds under an id. The error is
// [errors.ErrUnsupported] if its store cannot tell.
func (v View) Fields(ctx context.Context, featureID int64, id string) (fields []string, err error) {
	_, s, err := v.index.resolve(v.router.assumptions, featureID)
	if err != nil {
		return nil, err
	}
	err = v.router.clients.use(s, func(client store.Client) (err error) {
		lister, ok := client.(store.FieldLister)
		if !ok {
			return errors.ErrUnsupported
		}
		fields, err = lister.Fields(ctx, id)
		return err
	})
	return fields, err
}
