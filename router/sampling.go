package router

import (
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/sample"
)

// StartSampling has the router keep some of the keys that it is asked for, and returns where. [Router.Follow]
// calls it.
func (r *Router) StartSampling() *sample.Sampler {
	if r.sampler.Load() == nil {
		r.sampler.CompareAndSwap(nil, sample.New(sample.MaxBytes))
	}
	return r.sampler.Load()
}

// TakeSampler is for package caller, which samples its keys before they become ids. It returns a view that
// samples no ids, and the sampler, which is nil if these reads are not sampled.
func (v View) TakeSampler() (View, *sample.Sampler) {
	sampler := v.sampler
	v.sampler = nil
	return v, sampler
}

// SourceTypes lists the values of source_type that the router has a store for.
func (r *Router) SourceTypes() []int64 { return slices.Sorted(maps.Keys(r.clients.types)) }

// sampleIDs leaves out the features that do not exist, so that no caller can make up pools.
func (v View) sampleIDs(result *Result, context models.Context) {
	if v.sampler == nil {
		return
	}
	call := sample.Call{Of: models.SampleOfFeature, IDs: result.FeatureIDs, Keys: result.IDs, Context: context}
	if len(result.Errors) > 0 {
		call.IDs = nil
		for _, c := range result.columns {
			if c.feature != nil && !c.feature.deleted {
				call.IDs = append(call.IDs, c.feature.id)
			}
		}
	}
	v.sampler.Add(&call, nil)
}
