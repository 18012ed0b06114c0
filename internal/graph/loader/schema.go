package loader

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/featreg/featreg/internal/graph/dgraph"
)

const (
	predicates = `user_id: string @index(hash) @upsert .
product_id: string @index(hash) @upsert .
interacts_with: [uid] @reverse .
purchased: [uid] @reverse .
risk_score: float .
name: string .
category: string .
`
	nodeTypes = `type User {
  user_id
  risk_score
  interacts_with
  purchased
}
type Product {
  product_id
  name
  category
}
`
)

type predicate struct {
	Name   string `json:"predicate"`
	List   bool   `json:"list"`
	Upsert bool   `json:"upsert"`
}

// satisfies reports whether an existing predicate has what a load needs of its line in [predicates].
func (p predicate) satisfies(line string) bool {
	if strings.Contains(line, "@upsert") && !p.Upsert {
		return false
	}
	return p.List || !strings.Contains(line, "[uid]")
}

// ensureSchema adds the predicates that are missing. It changes none, since that would drop a site's own indexes.
func ensureSchema(ctx context.Context, alpha *dgraph.Client) error {
	answer, err := alpha.Query(ctx, "schema {}", nil)
	if err != nil {
		return err
	}
	var existing []predicate
	if err := json.Unmarshal([]byte(cmp.Or(answer["schema"], "[]")), &existing); err != nil {
		return backoff.Permanent(fmt.Errorf("read Dgraph's schema: %w", err))
	}
	missing := ""
	for line := range strings.Lines(predicates) {
		name, _, _ := strings.Cut(line, ":")
		at := slices.IndexFunc(existing, func(p predicate) bool { return p.Name == name })
		if at < 0 {
			missing += line
			continue
		}
		if !existing[at].satisfies(line) {
			return backoff.Permanent(fmt.Errorf(
				"with Dgraph's schema for %s, a load would repeat nodes or lose edges; alter it to %q",
				name, strings.TrimSpace(line)))
		}
	}
	if strings.HasPrefix(missing, "user_id:") { // a graph that has no users has no types for them
		missing += nodeTypes
	}
	if missing == "" {
		return nil
	}
	return alpha.Alter(ctx, missing)
}
