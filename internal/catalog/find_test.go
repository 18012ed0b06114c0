package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// catalogOf numbers the items of each kind from 1, in the order given.
func catalogOf(sources, features, registrations []string) *catalog.Catalog {
	items := plainItems{}
	for i, values := range [][]string{sources, features, registrations} {
		kind := models.Kinds()[i]
		for at, fields := range values {
			item := itemOf(kind, int64(at+1), fields)
			items[item.Ref()] = item
		}
	}
	return items.catalog()
}

func TestAStoreKeyLeadsToTheRegistrationsThatCouldHaveBuiltIt(t *testing.T) {
	c := catalogOf(
		[]string{
			`"source_type":3,"source_config":{"clientId":"a"}`,
			`"source_type":4,"source_config":{"personasType":1}`,
		},
		[]string{`"source_id":1,"feature_config":{"field":"f"}`, `"source_id":2,"feature_config":{"field":"age"}`},
		[]string{
			`"feature_id":1,"key_type":1,"key_prefix":"u_"`,
			`"feature_id":1,"key_type":1,"key_prefix":"u_","key_suffix":"_7d"`,
			`"feature_id":1,"key_type":9,"key_prefix":"n_","register_config":{"dyprefix":"entitytype1_"}`,
			`"feature_id":1,"key_type":9,"key_prefix":"e","key_suffix":"vector"`,
			`"feature_id":2,"key_type":2`,
			`"feature_id":1,"key_type":2`,
			`"feature_id":1,"key_type":2,"register_config":{"keyTemplate":"{did}:{city}"}`,
		})
	// Each match is written as the registration's id and the key that it would be asked for.
	for key, want := range map[string]string{
		"u_42":     "[1 42]",
		"u_42_7d":  "[2 42 1 42_7d]",
		"3_n_42":   "[3 42]",
		"e7vector": "[4 7]",
		"wimei86":  "[5 86]",
		"86:2":     "[7 86]",
		"U_42":     "[5 U_42 6 U_42]",
		"86:":      "[5 86: 6 86:]",
	} {
		var got []string
		for _, match := range c.MatchKey(key, 10).Items {
			got = append(got, fmt.Sprint(match.Registration.ID), match.Input.Key+match.Input.Bucket)
			built := match.Read.ID
			assert.True(t, built == key || models.PersonaPrefix+built == key, "the match for %q builds %q", key, built)
		}
		assert.Equal(t, fmt.Sprint(got), want)
	}

	assert.Equal(t, c.Search(" u_42", 10).Keys.Total, 1) // with a pasted blank
	assert.Equal(t, c.Search("8612", 10).Keys.Total, 2)
	assert.Equal(t, c.Search("clikcs", 10).Keys.Total, 0)
	assert.Equal(t, c.Search("2", 10).Keys.Total, 0)
}

func TestLookAlikesAreRankedByHowCloseTheLikenessIs(t *testing.T) {
	c := catalogOf(nil, []string{
		`"name":"click_7d","source_id":1,"feature_config":{"field":"a"}`,
		`"name":"Clicks-7D","source_id":1,"feature_config":{"field":"b"}`,
		`"name":"other","source_id":1,"feature_config":{"field":"clk7"}`,
		`"name":"another","source_id":2,"feature_config":{"field":"clk7"}`,
		`"remark":"用户近7天的点击次数","source_id":2,"feature_config":{"field":"c"}`,
		`"name":"orders_30d","description":"司机近30天完单量","source_id":1,"feature_config":{"field":"d"}`,
	}, nil)
	like := models.Likeness{Name: "clicks_7d", Description: "用户近7天点击次数", SourceID: 1, Field: "clk7"}
	var got []int64
	for _, alike := range c.LookAlikes(like, 10) {
		got = append(got, alike.Feature.ID)
	}
	assert.Len(t, got, 5)
	assert.Equal(t, got[:3], []int64{3, 2, 4})
	assert.True(t, !slices.Contains(got, 6), "the unrelated feature is among %v", got)

	blankForm := models.Likeness{SourceID: 1}
	assert.Len(t, c.LookAlikes(blankForm, 10), 0)
}

func TestCountsAndFiltersByDependentsAgreeWithAPlainWalk(t *testing.T) {
	items := plainItems{}
	items.edit(rand.New(rand.NewPCG(3, 4)), 4000)
	c := items.catalog()
	for _, kind := range []models.Kind{models.Datasource, models.Feature} {
		unused := 0
		for entry := range c.All(kind) {
			ref := entry.Item.Ref()
			ids := slices.Sorted(c.Dependents(ref))
			assert.Equal(t, c.CountDependents(ref), len(ids))
			first := idsOf(c.FirstDependents(ref, 3))
			assert.True(t, slices.Equal(first, ids[:min(3, len(ids))]), "%v are not the first of %v", first, ids)
			if len(ids) == 0 {
				unused++
			}
		}
		for _, descending := range []bool{false, true} {
			assert.Equal(t, c.Find(catalog.Query{Kind: kind, Unused: true, Descending: descending}).Total, unused)
		}
	}
}
