package models_test

import (
	"testing"

	"github.com/featreg/featreg/models"
)

func item(kind models.Kind, fields models.JSON) *models.Item {
	return models.ItemOf(kind, fields.Object())
}

func TestARegistrationBuildsTheIDThatCallersBuild(t *testing.T) {
	request := models.KeyInput{Key: "42", EntityType: "3", Bucket: "7"}
	for fields, want := range map[models.JSON]string{
		`{"key_type":1,"key_prefix":"u_","key_suffix":"_v2"}`:                            "u_42_v2",
		`{"key_type":2,"key_prefix":"D_ ","key_suffix":null}`:                            "D_ 42",
		`{"key_type":9,"key_prefix":"i_","register_config":{"dyprefix":"entitytype1_"}}`: "3_i_42",
		`{"key_type":1,"key_prefix":"u_","register_config":{"dyprefix":"entitytype1_"}}`: "u_42",
		`{"key_type":9,"key_prefix":"e_","key_suffix":"vector"}`:                         "e_7vector",
	} {
		rule := item(models.Registration, fields).KeyRule()
		id := rule.Build(request)
		if id != want {
			t.Errorf("%s builds %q, want %q", fields, id, want)
		}
		if input, ok := rule.Parse(id); !ok || rule.Build(input) != id {
			t.Errorf("%s reads %q back as %+v", fields, id, input)
		}
	}
}
