package bench

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// hashes is a family of hashes in Redis, with a feature and a registration for each field.
type hashes struct {
	prefix        string
	keyType       int
	count, fields int
	mapFunc       string
	value         func(seed int) string
	// firstID is that of the first field's feature and registration. The others follow it.
	firstID int64
}

func (h *hashes) key(n int) string       { return fmt.Sprint(10_000_000 + n) }
func (h *hashes) id(field int) int64     { return h.firstID + int64(field) }
func (h *hashes) field(field int) string { return fmt.Sprint("feature_", h.id(field)) }

func fraction(seed int) string { return fmt.Sprintf("0.%06d", 1+seed*31%999_999) }

func joined(count int, separator string, element func(seed int) string) func(seed int) string {
	return func(seed int) string {
		elements := make([]string, count)
		for i := range elements {
			elements[i] = element(seed*count + i)
		}
		return strings.Join(elements, separator)
	}
}

// rankingStore is a Redis with the hashes, and the items that read them.
type rankingStore struct {
	b          *testing.B
	redis      rueidis.Client
	clientsDir string
	ops        []models.Op

	user, doubles, texts, lists, vectors *hashes
}

func newRankingStore(b *testing.B) *rankingStore {
	server := testkit.Redis(b)
	option := rueidis.ClientOption{InitAddress: []string{server.Addr}, DisableCache: true, ForceSingleClient: true}
	s := &rankingStore{b: b, redis: assert.Must(rueidis.NewClient(option))(b), clientsDir: b.TempDir()}
	b.Cleanup(s.redis.Close)
	file := fmt.Appendf(nil, `{"singleServerConfig": {"address": "redis://%s", "timeout": 30000}}`, server.Addr)
	assert.NoError(b, os.WriteFile(filepath.Join(s.clientsDir, "main.json"), file, 0o600))
	s.ops = []models.Op{site.Put(models.Datasource, 1, `{"source_type": 3, "source_config": {"clientId": "main"}}`)}

	text := func(seed int) string { return fmt.Sprint("二手车-category-", seed%5000) }
	itemID := func(seed int) string { return fmt.Sprint(10_000_000 + seed*31%999_999) }
	const uid, nid = models.KeyTypeUID, models.KeyTypeNID
	s.user = s.add(hashes{prefix: "u_", keyType: uid, count: 1, fields: 20, mapFunc: "double", value: fraction})
	s.doubles = s.add(hashes{prefix: "i_", keyType: nid, count: 2000, fields: 60, mapFunc: "double", value: fraction})
	s.texts = s.add(hashes{prefix: "s_", keyType: nid, count: 500, fields: 20, mapFunc: "string", value: text})
	s.lists = s.add(hashes{
		prefix: "l_", keyType: nid, count: 500, fields: 5, mapFunc: "long_list", value: joined(20, "|", itemID),
	})
	s.vectors = s.add(hashes{
		prefix: "v_", keyType: nid, count: 500, fields: 1, mapFunc: "float_vector", value: joined(128, ",", fraction),
	})
	return s
}

func (s *rankingStore) add(h hashes) *hashes {
	h.firstID = int64(len(s.ops))
	for field := range h.fields {
		id := h.id(field)
		feature := fmt.Sprintf(`{"source_id": 1, "feature_config": {"field": %q}}`, h.field(field))
		registration := fmt.Sprintf(`{"feature_id": %d, "key_type": %d, "key_prefix": %q, "map_func": %q}`,
			id, h.keyType, h.prefix, h.mapFunc)
		s.ops = append(s.ops, site.Put(models.Feature, id, feature), site.Put(models.Registration, id, registration))
	}
	commands := make([]rueidis.Completed, h.count)
	for n := range commands {
		hash := s.redis.B().Hset().Key(h.prefix + h.key(n)).FieldValue()
		for field := range h.fields {
			hash = hash.FieldValue(h.field(field), h.value(n*h.fields+field))
		}
		commands[n] = hash.Build()
	}
	for _, reply := range s.redis.DoMulti(s.b.Context(), commands...) {
		assert.NoError(s.b, reply.Error())
	}
	return &h
}

// startRouter runs `featreg router` on the store, and waits until it is ready.
func (s *rankingStore) startRouter(f *featreg, flags ...string) *testkit.Process {
	args := []string{
		"router", "--listen", "127.0.0.1:0", "--clients", s.clientsDir,
		"--url", f.URL, "--token", f.tokens[models.RoleRouter],
	}
	router := testkit.Start(s.b, append(args, flags...)...)
	testkit.Eventually(s.b, func() error {
		response, err := http.Get(router.URL + "/readyz")
		assert.NoError(s.b, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	})
	return router
}
