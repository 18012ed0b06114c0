package redisson

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// A codec says how Redisson writes the fields and values of a hash. It never touches the hash's key.
const (
	stringCodec  = "org.redisson.client.codec.StringCodec"
	jacksonCodec = "org.redisson.codec.JsonJacksonCodec"
)

// plainCodecs write fields and values as they are.
var plainCodecs = []string{
	stringCodec,
	"org.redisson.client.codec.ByteArrayCodec",
	"org.redisson.client.codec.DoubleCodec",
	"org.redisson.client.codec.IntegerCodec",
	"org.redisson.client.codec.LongCodec",
}

// codecClass reads {"class": NAME}, and the two other forms that Jackson takes for it: [NAME, {}] and NAME.
func codecClass(codec models.JSON) string {
	switch {
	case codec.IsNull():
		return stringCodec
	case codec.IsObject():
		codec = codec.Object().Get("class")
	case codec.IsArray():
		for first := range codec.Elements() {
			codec = first
			break
		}
	}
	if !codec.IsString() {
		return ""
	}
	return codec.Text()
}

// codecFault is returned by reads, not by [Open]: the file still says where its store is, and may also serve a
// stand-in, whose layout is featreg's own.
func (c *Conn) codecFault() error {
	switch class := c.codec; {
	case class == jacksonCodec || slices.Contains(plainCodecs, class):
		return nil
	case class == "":
		return errors.New("the client file's codec names no class")
	default:
		return fmt.Errorf("the client file's codec is %s, and this router reads only %s and %s",
			class, stringCodec, jacksonCodec)
	}
}

// Maps reads some fields of hashes that were written with the file's codec.
func (c *Conn) Maps(ctx context.Context, keys, fields []string, into store.Rows) error {
	if err := c.codecFault(); err != nil {
		return err
	}
	if c.codec == jacksonCodec {
		return c.jacksonMaps(ctx, keys, fields, into)
	}
	return c.Hashes(ctx, "", keys, fields, into)
}

// listedFields is about how many fields are listed of a hash, which may be huge.
const listedFields = 1000

// MapFields returns some of the fields of a hash that was written with the file's codec.
func (c *Conn) MapFields(ctx context.Context, key string) ([]string, error) {
	if err := c.codecFault(); err != nil {
		return nil, err
	}
	replies, err := c.Pipeline(ctx, []string{key}, func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Hscan().Key(key).Cursor(0).Count(listedFields).Build()
	})
	if err != nil {
		return nil, err
	}
	page, err := replies[0].AsScanEntry()
	if err != nil {
		return nil, err
	}
	var fields []string
	for pair := range slices.Chunk(page.Elements, 2) { // fields and values alternate
		fields = append(fields, c.fieldName(pair[0]))
	}
	return fields, nil
}

// fieldName returns a stored field as a feature would name it. One that the codec did not write stays as it is.
func (c *Conn) fieldName(stored string) string {
	if c.codec != jacksonCodec {
		return stored
	}
	field, err := models.ParseJSON(stored)
	if err != nil || !field.IsString() {
		return stored
	}
	return field.Text()
}
