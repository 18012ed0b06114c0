package caller

import (
	"errors"
	"fmt"
	"strings"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/internal/replayer"
	"github.com/featreg/featreg/router/internal/sample"
)

// lendConversions lets the router's replays compare values as this caller gives them.
func (c *Caller) lendConversions() {
	for mapFunc, converter := range c.converters {
		c.router.ReplayWith(mapFunc, func(recipe *models.Recipe, input models.KeyInput, raw string) replayer.Reading {
			value, text, err := convertAlone(recipe, converter, input, raw)
			if value != nil && errors.Is(err, exact.ErrNotText) { // a Go application gets it all the same
				text, err = fmt.Sprintf("%q", value), nil
			}
			if err != nil {
				return replayer.Reading{Outcome: models.ReadUnconvertible}
			}
			return replayer.Reading{Outcome: models.ReadFound, Text: text, Type: fmt.Sprintf("%T", value)}
		})
	}
}

// sample offers the request's keys to the pools of the registrations that are read. The sampler may be nil.
func (p *plan) sample(sampler *sample.Sampler) {
	if sampler == nil {
		return
	}
	for _, g := range p.groups {
		g.sample(sampler, p.request.Context)
	}
}

func (g *group) sample(sampler *sample.Sampler, context models.Context) {
	rule := g.columns[0].Recipe.Rule
	call := sample.Call{Of: models.SampleOfRegistration, KeyName: rule.KeyName(), Context: context}
	call.IDs = make([]int64, len(g.columns))
	for i, column := range g.columns {
		call.IDs[i] = column.RegisterID
	}
	// Each run of keys of one entity type is a call of its own.
	for start, end := 0, 0; start < len(g.inputs); start = end {
		inputs := g.inputs[start:]
		for end < len(g.inputs) && g.inputs[end].EntityType == inputs[0].EntityType {
			end++
		}
		call.Keys = g.columns[0].Keys[start:end]
		if !models.IsUserKey(call.KeyName) {
			call.EntityType = inputs[0].EntityType
		}
		sampler.Add(&call, func(position int) *Request { return requestFor(call.KeyName, &inputs[position]) })
	}
}

// requestFor copies what a request holds for one of its keys. It keeps the keys of other sorts too, since a
// change may have the registration read by one of them.
func requestFor(keyName string, input *models.KeyInput) *Request {
	first := func(name string) string {
		if name == keyName {
			return strings.Clone(input.Key)
		}
		if values := input.Request.Values(name); len(values) > 0 {
			return strings.Clone(values[0])
		}
		return ""
	}
	request := &Request{
		UID:        first(models.VarUID),
		DID:        first(models.VarDID),
		UniqueID:   first(models.VarUniqueID),
		EntityType: strings.Clone(input.EntityType),
	}
	if nid := first(models.VarNID); nid != "" {
		request.NIDs = []string{nid}
	}
	if bucket := first(models.VarBucket); bucket != "" {
		request.Buckets = []string{bucket}
	}
	return request
}
