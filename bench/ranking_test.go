package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// A ranking request.
const (
	candidates    = 500
	itemFields    = 60
	userFields    = 20
	rankingRounds = 300
)

// ranking is the hashes of the candidates and of one user in Redis, and a set that reads all their fields.
type ranking struct {
	b           *testing.B
	redis       rueidis.Client
	clientsDir  string
	fieldsOf    map[string][]string // by the hash's key
	nids        []string
	registerIDs []int64
	ops         []models.Op
}

func newRanking(b *testing.B) *ranking {
	server := testkit.Redis(b)
	option := rueidis.ClientOption{InitAddress: []string{server.Addr}, DisableCache: true, ForceSingleClient: true}
	r := &ranking{b: b, redis: assert.Must(rueidis.NewClient(option))(b), clientsDir: b.TempDir()}
	b.Cleanup(r.redis.Close)
	file := fmt.Appendf(nil, `{"singleServerConfig": {"address": "redis://%s"}}`, server.Addr)
	assert.NoError(b, os.WriteFile(filepath.Join(r.clientsDir, "main.json"), file, 0o600))

	r.ops = []models.Op{site.Put(models.Datasource, 1, `{"source_type": 3, "source_config": {"clientId": "main"}}`)}
	r.fieldsOf = map[string][]string{}
	r.store("u_42", r.register(userFields, models.KeyTypeUID, "u_"))
	fields := r.register(itemFields, models.KeyTypeNID, "i_")
	for n := range candidates {
		r.nids = append(r.nids, fmt.Sprint(10_000_000+n))
		r.store("i_"+r.nids[n], fields)
	}
	r.ops = append(r.ops, site.Set(1, "rank", "default", r.registerIDs...))
	return r
}

func (r *ranking) register(count, keyType int, prefix string) (fields []string) {
	for range count {
		id := int64(len(r.registerIDs) + 1)
		field := fmt.Sprint("feature_", id)
		feature := fmt.Sprintf(`{"source_id": 1, "feature_config": {"field": %q}}`, field)
		registration := fmt.Sprintf(`{"feature_id": %d, "key_type": %d, "key_prefix": %q, "map_func": "double"}`,
			id, keyType, prefix)
		r.ops = append(r.ops, site.Put(models.Feature, id, feature), site.Put(models.Registration, id, registration))
		r.registerIDs = append(r.registerIDs, id)
		fields = append(fields, field)
	}
	return fields
}

func (r *ranking) store(key string, fields []string) {
	r.fieldsOf[key] = fields
	hash := r.redis.B().Hset().Key(key).FieldValue()
	for i, field := range fields {
		hash = hash.FieldValue(field, fmt.Sprintf("0.%06d", 1+len(r.fieldsOf)*(i+1)*31%999_999))
	}
	assert.NoError(r.b, r.redis.Do(r.b.Context(), hash.Build()).Error())
}

// pipeline sends a command for each hash, and looks at no value.
func (r *ranking) pipeline(command func(key string, fields []string) rueidis.Completed) func() {
	return func() {
		commands := make([]rueidis.Completed, 0, len(r.fieldsOf))
		for key, fields := range r.fieldsOf {
			commands = append(commands, command(key, fields))
		}
		assert.NoError(r.b, r.redis.DoMulti(r.b.Context(), commands...)[0].Error())
	}
}

// startRouter runs `featreg router` with its cache off.
func (r *ranking) startRouter(f *featreg, flags ...string) *testkit.Process {
	args := []string{
		"router", "--listen", "127.0.0.1:0", "--clients", r.clientsDir, "--cache-ttl", "0",
		"--url", f.URL, "--token", f.tokens[models.RoleRouter],
	}
	router := testkit.Start(r.b, append(args, flags...)...)
	testkit.Eventually(r.b, func() error {
		response, err := http.Get(router.URL + "/readyz")
		assert.NoError(r.b, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	})
	return router
}

// post returns a call that reads its whole answer without decoding it, which is the caller's own cost.
func (r *ranking) post(url string, body map[string]any) func() {
	text := assert.Must(json.Marshal(body))(r.b)
	request := assert.Must(http.NewRequestWithContext(r.b.Context(), http.MethodPost, url, bytes.NewReader(text)))(r.b)
	var wire bytes.Buffer
	assert.NoError(r.b, request.Write(&wire))
	send := getter(r.b, endpoint{address: request.URL.Host, request: wire.Bytes()})
	assert.Equal(r.b, bytes.Count(send(), []byte("0.")), candidates*itemFields+userFields)
	return func() { send() }
}

// BenchmarkRanking reads 500 candidates by 60 fields, and 20 fields of the user, as doubles.
func BenchmarkRanking(b *testing.B) {
	r := newRanking(b)
	f := startFeatreg(b, databases()[1], r.ops)
	row := table("A ranking request", "Median", "Against `HGETALL`")
	whole := medianTime(rankingRounds, r.pipeline(func(key string, _ []string) rueidis.Completed {
		return r.redis.B().Hgetall().Key(key).Build()
	}))
	row("Bare pipeline of `HGETALL`", millis(whole), ratio(whole, whole))
	measure := func(name string, work func()) {
		took := medianTime(rankingRounds, work)
		row(name, millis(took), ratio(took, whole))
	}
	measure("Bare pipeline of `HMGET`", r.pipeline(func(key string, fields []string) rueidis.Completed {
		return r.redis.B().Hmget().Key(key).Field(fields...).Build()
	}))

	keys := map[string]any{"uid": "42", "nids": r.nids}
	router := r.startRouter(f)
	measure("`/v1/featuresets`", r.post(router.URL+"/v1/featuresets/rank", keys))
	byID := map[string]any{"uid": "42", "nids": r.nids, "registerIds": r.registerIDs}
	measure("`/v1/registrations`", r.post(router.URL+"/v1/registrations", byID))
	router.Stop()

	router = r.startRouter(f, "--log-dir", b.TempDir(), "--metrics-listen", "127.0.0.1:0")
	measure("`/v1/featuresets`, logging every request", r.post(router.URL+"/v1/featuresets/rank", keys))
	metrics := getter(b, endpointAt(b, router.Await(`http://[\d.:]+/metrics`)[0]))()
	counts := regexp.MustCompile(`(?m)^featreg_training_log.*`).FindAll(metrics, -1)
	fmt.Printf("\n%s\n", bytes.Join(counts, []byte("\n")))
}
