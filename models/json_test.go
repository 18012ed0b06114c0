package models_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestJSONEqualIgnoresSpellingButNotValues(t *testing.T) {
	for _, pair := range []struct {
		a, b  models.JSON
		equal bool
	}{
		{a: `{"a":1,"b":[true,null]}`, b: "{ \"b\" : [ true, null ],\r\n \"a\": 1 }", equal: true},
		{a: `"中\/"`, b: `"\u4e2d/"`, equal: true},
		{a: `1.50`, b: `15e-1`, equal: true},
		{a: `-0`, b: `0.0`, equal: true},
		{a: `127525757991925097`, b: `127525757991925096`},
		{a: `1`, b: `"1"`},
		{a: `[1,2]`, b: `[2,1]`},
		{a: `{"a":null}`, b: `{}`},
		{a: `{"a":1,"a":2}`, b: `{"a":2,"a":1}`},
	} {
		assert.True(t, pair.a.Equal(pair.b) == pair.equal, "%s equals %s: got %t", pair.a, pair.b, !pair.equal)
	}
}

// rebuild takes a value apart and puts it together again.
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
	f.Add(`{"a":"}\\\",","b":[[],{},""],"a":2}`)
	f.Add(` [ 1 , -2.5e+3 , "\ud83d\ude00" ] `)
	f.Add(`{"":{"":null}}`)
	f.Add(`"\u0000"`)
	f.Add(`{`)
	f.Add(`127525757991925097`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := models.ParseJSON(text)
		assert.Equal(t, err == nil, json.Valid([]byte(text)))
		if err != nil || !utf8.ValidString(text) {
			return
		}
		assert.Equal(t, decode(t, rebuild(value)), decode(t, value))
		assert.True(t, json.Valid([]byte(value.Canonical())), "%s has the canonical form %s", value, value.Canonical())
		assert.True(t, value.Compact().Equal(value), "%s has the compact form %s", value, value.Compact())
	})
}

func decode(t *testing.T, value models.JSON) any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(string(value)))
	decoder.UseNumber()
	var decoded any
	assert.NoError(t, decoder.Decode(&decoded))
	return decoded
}
