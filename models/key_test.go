package models_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestARegistrationBuildsTheIDThatCallersBuild(t *testing.T) {
	request := models.KeyInput{Key: "42", EntityType: "3", Bucket: "7"}
	for fields, want := range map[models.JSON]string{
		`{"key_type":1,"key_prefix":"u_","key_suffix":"_v2"}`:                            "u_42_v2",
		`{"key_type":2,"key_prefix":"D_ ","key_suffix":null}`:                            "D_ 42",
		`{"key_type":9,"key_prefix":"i_","register_config":{"dyprefix":"entitytype1_"}}`: "3_i_42",
		`{"key_type":1,"key_prefix":"u_","register_config":{"dyprefix":"entitytype1_"}}`: "u_42",
		`{"key_type":9,"key_prefix":"e_","key_suffix":"vector"}`:                         "e_7vector",
	} {
		rule := models.ItemOf(models.Registration, fields.Object()).KeyRule()
		assert.Equal(t, rule.Build(request), want)

		input, ok := rule.Parse(want)
		assert.True(t, ok, "%s cannot read %q back", fields, want)
		assert.Equal(t, rule.Build(input), want)
	}
}

func TestATemplateIsFilledOnceAndShowsWhatItLacks(t *testing.T) {
	rule := models.KeyRule{Type: models.KeyTypeDID, Prefix: "c_", Template: "{did}_{city}_{uid}"}
	request := &models.KeyRequest{UID: "7", Context: map[string]string{"city": "{uid}"}}
	assert.Equal(t, rule.Build(rule.Input(request, "d")), "c_d_{uid}_7")
	assert.Equal(t, rule.Build(models.SampleKey()), "c_42_{city}_{uid}")
}
