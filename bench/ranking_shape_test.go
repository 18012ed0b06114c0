package bench

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// part is the first fields of the first hashes of a family.
type part struct {
	of          *hashes
	ids, fields int
}

// requestShape is what one request reads, and how many callers send it at the same moment.
type requestShape struct {
	name    string
	parts   []part
	callers int
	set     string // the name of its feature set
}

func (r requestShape) registerIDs() (ids []int64) {
	for _, p := range r.parts {
		for field := range p.fields {
			ids = append(ids, p.of.id(field))
		}
	}
	return ids
}

// keys is the body of a call for the shape's feature set.
func (r requestShape) keys() map[string]any {
	body := map[string]any{}
	for _, p := range r.parts {
		keys := make([]string, p.ids)
		for n := range keys {
			keys[n] = p.of.key(n)
		}
		if p.of.keyType == models.KeyTypeUID {
			body["uid"] = keys[0]
		} else {
			body["nids"] = keys
		}
	}
	return body
}

// way returns one caller's function that reads a shape once.
type way func(requestShape) func()

// hashCommand asks for some fields of a hash.
type hashCommand func(key string, fields []string) rueidis.Completed

func (s *rankingStore) hgetall(key string, _ []string) rueidis.Completed {
	return s.redis.B().Hgetall().Key(key).Build()
}

func (s *rankingStore) hmget(key string, fields []string) rueidis.Completed {
	return s.redis.B().Hmget().Key(key).Field(fields...).Build()
}

// pipeline sends a command for each hash, and looks at no value.
func (s *rankingStore) pipeline(command hashCommand) way {
	return func(shape requestShape) func() {
		fieldsOf := map[string][]string{}
		for _, p := range shape.parts {
			fields := make([]string, p.fields)
			for field := range fields {
				fields[field] = p.of.field(field)
			}
			for n := range p.ids {
				fieldsOf[p.of.prefix+p.of.key(n)] = fields
			}
		}
		return func() {
			commands := make([]rueidis.Completed, 0, len(fieldsOf))
			for key, fields := range fieldsOf {
				commands = append(commands, command(key, fields))
			}
			assert.NoError(s.b, s.redis.DoMulti(s.b.Context(), commands...)[0].Error())
		}
	}
}

func (s *rankingStore) bySet(routerURL string) way {
	return func(shape requestShape) func() { return s.post(routerURL+"/v1/featuresets/"+shape.set, shape.keys()) }
}

func (s *rankingStore) byRegistrations(routerURL string) way {
	return func(shape requestShape) func() {
		body := shape.keys()
		body["registerIds"] = shape.registerIDs()
		return s.post(routerURL+"/v1/registrations", body)
	}
}

// post returns a call that reads its whole answer without decoding it, which is the caller's own cost.
func (s *rankingStore) post(url string, body any) func() {
	text := assert.Must(json.Marshal(body))(s.b)
	request := assert.Must(http.NewRequestWithContext(s.b.Context(), http.MethodPost, url, bytes.NewReader(text)))(s.b)
	request.Header.Set("Content-Type", "application/json")
	var wire bytes.Buffer
	assert.NoError(s.b, request.Write(&wire))
	send := getter(s.b, endpoint{address: request.URL.Host, request: wire.Bytes()})
	first := string(send())
	assert.NotContains(s.b, first, `"message"`)  // which every error has
	assert.NotContains(s.b, first, "null", "{}") // which is how a miss shows
	return func() { assert.Equal(s.b, len(send()), len(first)) }
}
