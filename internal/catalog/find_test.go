package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// catalogOf numbers the items of each kind from 1, in the order given.
func catalogOf(sources, features, registrations []string) *catalog.Catalog {
	items := world{}
	for i, values := range [][]string{sources, features, registrations} {
		kind := models.Kinds()[i]
		for at, fields := range values {
			item := models.ItemOf(kind, models.JSON(fmt.Sprintf(`{%q:%d,%s}`, kind.Spec().Key, at+1, fields)).Object())
			items[item.Ref()] = item
		}
	}
	return items.catalog()
}

func TestAStoreKeyLeadsToTheRegistrationsThatCouldHaveBuiltIt(t *testing.T) {
	c := catalogOf(
		[]string{`"source_type":3,"source_config":{"clientId":"a"}`, `"source_type":4,"source_config":{"personasType":1}`},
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
	for key, want := range map[string]string{
		"u_42": "[1 42]", "u_42_7d": "[2 42 1 42_7d]", "3_n_42": "[3 42]", "e7vector": "[4 7]", "wimei86": "[5 86]", "86:2": "[7 86]",
		"U_42": "[5 U_42 6 U_42]", "86:": "[5 86: 6 86:]",
	} {
		var got []string
		for _, match := range c.MatchKey(key, 10).Items {
			got = append(got, fmt.Sprint(match.Registration.ID), match.Input.Key+match.Input.Bucket)
			if built := match.Read.ID; built != key && models.PersonaPrefix+built != key {
				t.Errorf("the match for %q builds %q", key, built)
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q matches %v, want %s", key, got, want)
		}
	}
	for text, want := range map[string]int{" u_42": 1, "8612": 2, "clikcs": 0, "2": 0} { //nolint:gocritic // a pasted blank
		if got := c.Search(text, 10).Keys.Total; got != want {
			t.Errorf("searching for %q matches %d registrations, want %d", text, got, want)
		}
	}
}

func TestLookAlikesAreRankedByHowTellingTheLikenessIs(t *testing.T) {
	c := catalogOf(nil, []string{
		`"name":"click_7d","source_id":1,"feature_config":{"field":"a"}`,
		`"name":"Clicks-7D","source_id":1,"feature_config":{"field":"b"}`,
		`"name":"other","source_id":1,"feature_config":{"field":"clk7"}`,
		`"name":"another","source_id":2,"feature_config":{"field":"clk7"}`,
		`"remark":"用户近7天的点击次数","source_id":2,"feature_config":{"field":"c"}`,
		`"name":"orders_30d","description":"司机近30天完单量","source_id":1,"feature_config":{"field":"d"}`,
	}, nil)
	var got []int64
	for _, alike := range c.LookAlikes(models.Likeness{Name: "clicks_7d", Description: "用户近7天点击次数", SourceID: 1, Field: "clk7"}, 10) {
		got = append(got, alike.Feature.ID)
	}
	if len(got) != 5 || !slices.Equal(got[:3], []int64{3, 2, 4}) || slices.Contains(got, 6) {
		t.Errorf("got %v", got)
	}
	if found := c.LookAlikes(models.Likeness{SourceID: 1}, 10); len(found) > 0 {
		t.Errorf("a blank form has %d look-alikes", len(found))
	}
}

func TestCountsAndFiltersByDependentsAgreeWithAPlainWalk(t *testing.T) {
	items := world{}
	items.edit(rand.New(rand.NewPCG(3, 4)), 4000)
	c := items.catalog()
	for _, kind := range []models.Kind{models.Datasource, models.Feature} {
		unused := 0
		for entry := range c.All(kind) {
			ref := entry.Item.Ref()
			ids, first := slices.Sorted(c.Dependents(ref)), c.FirstDependents(ref, 3)
			if c.CountDependents(ref) != len(ids) || !slices.EqualFunc(first, ids[:min(3, len(ids))], func(a *models.Item, id int64) bool { return a.ID == id }) {
				t.Fatalf("%v has the dependents %v, but counts %d", ref, ids, c.CountDependents(ref))
			}
			if len(ids) == 0 {
				unused++
			}
		}
		for _, descending := range []bool{false, true} {
			if got := c.Find(catalog.Query{Kind: kind, Unused: true, Descending: descending}).Total; got != unused {
				t.Errorf("%d of %s are unused, not %d", unused, kind, got)
			}
		}
	}
}
