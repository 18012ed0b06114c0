package models_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

func TestJSONEqualIgnoresSpellingButNotValues(t *testing.T) {
	for _, c := range []struct {
		a, b  models.JSON
		equal bool
	}{
		{`{"a":1,"b":[true,null]}`, "{ \"b\" : [ true, null ],\r\n \"a\": 1 }", true},
		{`"中\/"`, `"\u4e2d/"`, true},
		{`1.50`, `15e-1`, true},
		{`-0`, `0.0`, true},
		{`127525757991925097`, `127525757991925096`, false},
		{`1`, `"1"`, false},
		{`[1,2]`, `[2,1]`, false},
		{`{"a":null}`, `{}`, false},
	} {
		if c.a.Equal(c.b) != c.equal {
			t.Errorf("%s equals %s: got %t", c.a, c.b, !c.equal)
		}
	}
}

// rebuild takes a value apart and puts it together again with our own scanner.
func rebuild(value models.JSON) models.JSON {
	switch {
	case value.IsObject():
		object := value.Object()
		for i := range object {
			object[i].Value = rebuild(object[i].Value)
		}
		return object.JSON()
	case value.IsArray():
		var elements []models.JSON
		for element := range value.Elements() {
			elements = append(elements, rebuild(element))
		}
		return models.Array(elements)
	case value.IsString():
		return models.Quote(value.Text())
	}
	return value
}

func FuzzJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"a":"}\\\",","b":[[],{},""],"a":2}`, ` [ 1 , -2.5e+3 , "\ud83d\ude00" ] `, `{"":{"":null}}`, `"\u0000"`, `{`, `127525757991925097`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := models.ParseJSON(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		decode := func(value models.JSON) (decoded any) {
			decoder := json.NewDecoder(strings.NewReader(string(value)))
			decoder.UseNumber()
			if err := decoder.Decode(&decoded); err != nil {
				t.Fatalf("%s: %v", value, err)
			}
			return decoded
		}
		if rebuilt := rebuild(value); !reflect.DeepEqual(decode(rebuilt), decode(value)) {
			t.Errorf("%s became %s", value, rebuilt)
		}
		if canonical := value.Canonical(); !json.Valid([]byte(canonical)) || !value.Compact().Equal(value) {
			t.Errorf("%s has the canonical form %s", value, canonical)
		}
	})
}
