package models_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// Stored cursors and routers' caches hold digests, so these values must never change.
// They were taken from the first release.
func TestAStoredTextKeepsItsBytesAndItsDigest(t *testing.T) {
	vectors := []struct {
		text      string      // in the JSON column, and in a column of the site's own
		config    models.JSON // the JSON column, as the feed sends it
		canonical models.JSON // empty if the text is not JSON
		digest    models.Digest
	}{
		{
			text:      `{}`,
			config:    `{}`,
			canonical: `{}`,
			digest:    0x1e0e88c5f1a5e7d5,
		},
		{
			text:      `{"field":"clk7"}`,
			config:    `{"field":"clk7"}`,
			canonical: `{"field":"clk7"}`,
			digest:    0xefa88ddf49d28a8f,
		},
		{
			text:      " {\"b\" : 1.50,\r\n\t\"a\": [ 1E400, -0 ] } ",
			config:    `{"b":1.50,"a":[1E400,-0]}`,
			canonical: `{"a":[1e400,0],"b":15e-1}`,
			digest:    0xba20df89c46ceeef,
		},
		{
			text:      `{"id":127525757991925097}`,
			config:    `{"id":127525757991925097}`,
			canonical: `{"id":127525757991925097e0}`,
			digest:    0x24edb09fdc058a01,
		},
		{
			text:      `{"a":2,"a":1}`,
			config:    `{"a":2,"a":1}`,
			canonical: `{"a":2e0,"a":1e0}`,
			digest:    0x3fcf770b615f173d,
		},
		{
			text:      `{"\u4e2d\/":"\ud83d\ude00 \ud83d"}`,
			config:    `{"\u4e2d\/":"\ud83d\ude00 \ud83d"}`,
			canonical: "{\"中/\":\"😀 \ufffd\"}",
			digest:    0x4b866e35aadc9f47,
		},
		{
			text:      `{"￿":1,"😀":2}`,
			config:    `{"￿":1,"😀":2}`,
			canonical: `{"￿":1e0,"😀":2e0}`,
			digest:    0xb83856c672a3c2c9,
		},
		{
			text:      `{"a": "<b> & c"}`,
			config:    `{"a":"<b> & c"}`,
			canonical: `{"a":"<b> & c"}`,
			digest:    0x8c953ae3a3bb6dc0,
		},
		{
			text:   "a\u2028b",
			config: "\"a\u2028b\"",
			digest: 0x2d6e68a9266fbaeb,
		},
		{
			text:   "a\u2028b\n",
			config: `"a\u2028b\n"`,
			digest: 0x206962a67a008be9,
		},
		{
			text:   "\b\f\x00\x7f\"\\",
			config: "\"\\b\\f\\u0000\x7f\\\"\\\\\"",
			digest: 0x29f992cfe65c614f,
		},
		{
			text:      "{\"a\":\"\xd6\xd0\"}",
			config:    `"{\"a\":\"\ufffd\ufffd\"}"`,
			canonical: `{"a":"\ufffd\ufffd"}`,
			digest:    0x939adc13e2491be2,
		},
		{
			text:   "\ufffd",
			config: "\"\ufffd\"",
			digest: 0x955d53bdbfe9ae47,
		},
		{
			text:   `{'a':1,}`,
			config: `"{'a':1,}"`,
			digest: 0x77ffc6c52f2f1030,
		},
		{
			text:      `12`,
			config:    `"12"`,
			canonical: `12e0`,
			digest:    0x064be3d28ffaec0b,
		},
		{
			text:   ``,
			config: `""`,
			digest: 0x94e6ccb45e45c190,
		},
	}
	for _, vector := range vectors {
		t.Run(vector.text, func(t *testing.T) {
			item := &models.Item{Kind: models.Feature, Row: models.Row{
				{Column: models.ColFeatureID, Value: models.Int(7)},
				{Column: models.ColFeatureConfig, Value: models.Text(vector.text)},
				{Column: "remark", Value: models.Text(vector.text)},
			}}
			assert.Equal(t, item.Field(models.ColFeatureConfig), vector.config)
			assert.Equal(t, item.Digest(), vector.digest)
			value, _ := models.ParseJSON(vector.text)
			assert.Equal(t, value.Canonical(), vector.canonical)
		})
	}
}
