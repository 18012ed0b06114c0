package sample

import "github.com/featreg/featreg/models"

// Held lists the samples that have enough keys for a replay.
func (s *Sampler) Held() models.ReplaySamples {
	s.mu.Lock()
	defer s.mu.Unlock()
	var held models.ReplaySamples
	for o, pools := range s.pools {
		keys := 0
		for _, p := range pools {
			keys += len(p.entries)
		}
		if keys < models.MinReplayKeys {
			continue
		}
		switch o.kind {
		case models.SampleOfFeature:
			held.Features = append(held.Features, o.id)
		case models.SampleOfRegistration:
			held.Registrations = append(held.Registrations, o.id)
		case models.SampleOfKeyName:
			held.KeyNames = append(held.KeyNames, o.keyName)
		}
	}
	return held
}

// Draw returns a sample's keys, with each entity type in turn, so that any first part of them is a fair sample too.
func (s *Sampler) Draw(sample *models.ReplaySample) []*Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	var byType [][]*Key
	for _, p := range s.pools[owner{kind: sample.Of, id: sample.ID, keyName: sample.KeyName}] {
		keys := make([]*Key, len(p.entries))
		for i, e := range p.entries {
			keys[i] = e.key
		}
		byType = append(byType, keys)
	}
	return InTurn(byType)
}

// InTurn joins lists by taking the first of each, then the second of each, and so on.
func InTurn[T any](lists [][]T) []T {
	if len(lists) == 1 {
		return lists[0]
	}
	longest := 0
	for _, list := range lists {
		longest = max(longest, len(list))
	}
	var joined []T
	for i := range longest {
		for _, list := range lists {
			if i < len(list) {
				joined = append(joined, list[i])
			}
		}
	}
	return joined
}
