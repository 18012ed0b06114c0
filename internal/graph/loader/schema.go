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

// schema holds the predicates that exist, and that ACLs do not hide.
type schema []predicate

func (s schema) find(name string) int {
	return slices.IndexFunc(s, func(p predicate) bool { return p.Name == name })
}

func (s schema) has(name string) bool { return s.find(name) >= 0 }

// ensureSchema adds the predicates that are missing, and returns those that were there. It changes none, since
// that would drop a site's own indexes.
func (l *Load) ensureSchema(ctx context.Context) (schema, error) {
	needed := predicates
	if l.window != nil {
		needed += recordSchema
	}
	var existing schema
	err := l.retry(ctx, schemaAttempts, func(ctx context.Context) error {
		answer, err := l.options.Dgraph.Query(ctx, "schema {}", nil)
		if err != nil {
			return err
		}
		existing = nil
		if err := json.Unmarshal([]byte(cmp.Or(answer["schema"], "[]")), &existing); err != nil {
			return backoff.Permanent(fmt.Errorf("read Dgraph's schema: %w", err))
		}
		return addMissing(ctx, l.options.Dgraph, existing, needed)
	})
	return existing, err
}

func addMissing(ctx context.Context, alpha *dgraph.Client, existing schema, needed string) error {
	var names []string
	missing := ""
	for line := range strings.Lines(needed) {
		name, _, _ := strings.Cut(line, ":")
		at := existing.find(name)
		if at < 0 {
			names = append(names, name)
			missing += line
			continue
		}
		if !existing[at].satisfies(line) {
			return backoff.Permanent(fmt.Errorf(
				"with Dgraph's schema for %s, a load would repeat nodes or lose edges; alter it to %q",
				name, strings.TrimSpace(line)))
		}
	}
	if missing == "" {
		return nil
	}
	// A predicate that ACLs hide looks like one that is missing.
	if err := alpha.CheckReadable(ctx, names); err != nil {
		return err
	}
	if !existing.has("user_id") { // a graph that has no users has no types for them
		missing += nodeTypes
	}
	if err := alpha.Alter(ctx, missing); err != nil {
		return fmt.Errorf("add to the schema: %w\n"+
			"Dgraph takes that only from its own machine or an address in its --security whitelist, "+
			"with --dgraph-admin-token if it has a token. Or have its admin add this:\n%s",
			err, strings.TrimSpace(missing))
	}
	return nil
}
