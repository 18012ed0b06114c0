package sample

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func addIDs(s *Sampler, prefix string, count int, featureIDs ...int64) {
	for i := range count {
		s.Add(&Call{Of: models.SampleOfFeature, IDs: featureIDs, Keys: []string{fmt.Sprint(prefix, i)}}, nil)
	}
}

func idsOf(s *Sampler, featureID int64) []string {
	var ids []string
	for _, key := range s.Draw(&models.ReplaySample{Of: models.SampleOfFeature, ID: featureID}) {
		ids = append(ids, key.Text)
	}
	return ids
}

func countWith(ids []string, prefix string) int {
	return len(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, prefix) }))
}

func TestNeitherAHotKeyNorABusyFeatureCrowdsOthersOut(t *testing.T) {
	s := New(MaxBytes)
	addIDs(s, "quiet_", 30, 1)
	addIDs(s, "early_", 10_000, 2, 3)
	addIDs(s, "late_", 10_000, 2, 3)
	for range 1000 {
		addIDs(s, "hot_", 1, 1)
	}
	assert.Len(t, idsOf(s, 1), 31)
	busy := idsOf(s, 2)
	assert.Len(t, busy, models.MaxReplayKeys)
	assert.Equal(t, idsOf(s, 3), busy)
	early := countWith(busy, "early_")
	assert.True(t, early > 50 && early < 150, "%d of the sample came from the first half", early)
}

func TestEachEntityTypeGetsItsTurn(t *testing.T) {
	s := New(MaxBytes)
	for entityType, count := range map[string]int{"car": 10_000, "house": 40} {
		for i := range count {
			call := Call{
				Of: models.SampleOfRegistration, IDs: []int64{1}, Keys: []string{fmt.Sprint(i)},
				KeyName: models.VarNID, EntityType: entityType,
			}
			s.Add(&call, func(int) *models.KeyRequest { return &models.KeyRequest{EntityType: entityType} })
		}
	}
	assert.Equal(t, s.Held(), models.ReplaySamples{Registrations: []int64{1}, KeyNames: []string{models.VarNID}})
	houses := 0
	for _, key := range s.Draw(&models.ReplaySample{Of: models.SampleOfKeyName, KeyName: models.VarNID})[:80] {
		if key.Request.EntityType == "house" {
			houses++
		}
	}
	assert.Equal(t, houses, 40)
}

func TestKeysAreForgottenUnlessAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(MaxBytes)
		addIDs(s, "once_", 30, 1)
		addIDs(s, "again_", 30, 1)
		time.Sleep(MaxAge / 2)
		synctest.Wait()
		addIDs(s, "again_", 30, 1)
		assert.Len(t, idsOf(s, 1), 60)
		time.Sleep(MaxAge/2 + time.Second)
		assert.Equal(t, countWith(idsOf(s, 1), "again_"), 30)
		assert.Len(t, idsOf(s, 1), 30)
		time.Sleep(MaxAge)
		assert.Len(t, s.Held().Features, 0)
		assert.Equal(t, s.bytes, 0)
	})
}

func TestAFullSamplerShrinksEveryPoolAlike(t *testing.T) {
	const maxBytes = 1 << 20
	const features = 100
	s := New(maxBytes)
	for feature := range int64(features) {
		addIDs(s, fmt.Sprint(strings.Repeat("x", 100), feature, "_"), 300, feature)
	}
	assert.True(t, s.bytes < maxBytes+maxKeyBytes, "it holds %d bytes", s.bytes)
	assert.Len(t, s.Held().Features, features)
	assert.Len(t, idsOf(s, features-1), len(idsOf(s, 0)))
}

func TestAContextIsCopiedUnlessItIsTooLargeToKeep(t *testing.T) {
	call := Call{Of: models.SampleOfFeature, IDs: []int64{1}, Context: models.Context{}}
	for i := range 100 {
		call.Keys = append(call.Keys, fmt.Sprint("u_", i))
		call.Context[fmt.Sprint("name", i)] = "value"
	}
	s := New(MaxBytes)
	s.Add(&call, func(int) *models.KeyRequest {
		t.Error("a key that is too large to keep was built")
		return &models.KeyRequest{}
	})
	assert.Len(t, idsOf(s, 1), 0)

	call.Context = models.Context{"n": "1"}
	s.Add(&call, nil)
	call.Context["n"] = "changed by the caller"
	keys := s.Draw(&models.ReplaySample{Of: models.SampleOfFeature, ID: 1})
	assert.Len(t, keys, 100)
	assert.Equal(t, keys[0].Context, models.Context{"n": "1"})
}
