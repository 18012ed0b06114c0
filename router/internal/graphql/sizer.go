package graphql

import (
	"context"
	"strings"
	"sync"

	gqlgen "github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/graphql/schema"
	"github.com/featreg/featreg/router/internal/memory"
)

// About what the library takes in memory. Values are charged as they are encoded.
const (
	parsedBytes   = 128 // for each byte of a query's text
	argumentBytes = 48  // for a key, or a value of the context, in each field that is given it, besides its text
	fieldBytes    = 256 // for a field of one feature, column or part of the schema
)

// sizer holds all the fields of a query together to the limits of one call, and charges the call for them.
// It reads nothing, and answers null.
type sizer struct {
	view   router.View
	caller *caller.Caller

	mu              sync.Mutex
	batches, values int
}

func (s *sizer) Features(
	ctx context.Context, featureIDs, ids []string, values models.Context, _ *uint32,
) ([]*schema.Feature, error) {
	if err := chargeArguments(ctx, values, ids); err != nil {
		return nil, err
	}
	numbers, err := parseFeatureIDs(featureIDs)
	if err != nil {
		return nil, err
	}
	if err := s.view.Admit(router.Batch{IDs: ids, FeatureIDs: numbers}); err != nil {
		return nil, err
	}
	size := caller.SetSize{Columns: len(numbers), Batches: 1, Values: len(ids) * len(numbers)}
	return nil, s.add(ctx, size)
}

func (s *sizer) FeatureSet(
	ctx context.Context, name string, keys models.KeyRequest, values models.Context, requestID *string, _ *uint32,
) (*schema.FeatureSet, error) {
	err := chargeArguments(ctx, values, keys.UIDs, keys.DIDs, keys.UniqueIDs, keys.NIDs, keys.EntityTypes, keys.Buckets)
	if err != nil {
		return nil, err
	}
	size, err := s.caller.SizeOfSet(s.view, name, setRequest(keys, values, requestID))
	// The reader reports a set that is not found, and answers the other fields.
	if err != nil && models.CodeOf(err) != models.NotFound {
		return nil, err
	}
	return nil, s.add(ctx, size)
}

// chargeArguments counts text too, since one variable can be given many times, and each read builds on its own copy.
func chargeArguments(ctx context.Context, values models.Context, keyLists ...[]string) error {
	bytes := 0
	for name, value := range values {
		bytes += argumentBytes + len(name) + len(value)
	}
	for _, keys := range keyLists {
		for _, key := range keys {
			bytes += argumentBytes + len(key)
		}
	}
	return memory.Of(ctx).Take(bytes)
}

// chargeIntrospection charges for the fields that the library resolves by itself.
func chargeIntrospection(ctx context.Context, resolve gqlgen.Resolver) (any, error) {
	if strings.HasPrefix(gqlgen.GetFieldContext(ctx).Object, "__") {
		if err := memory.Of(ctx).Take(fieldBytes); err != nil {
			return nil, err
		}
	}
	return resolve(ctx)
}

// add counts the read of the field that is being resolved. Values count once for each time that they are answered.
func (s *sizer) add(ctx context.Context, size caller.SetSize) error {
	fields, lists := countFields(gqlgen.GetOperationContext(ctx), gqlgen.GetFieldContext(ctx).Field.Selections)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batches += size.Batches
	s.values += size.Values * max(lists, 1)
	if err := router.CheckSize(s.batches, 0, 0, s.values); err != nil {
		return err
	}
	return memory.Of(ctx).Take(size.Columns * fields * fieldBytes)
}

// countFields returns how many fields are selected at any depth, and how many of those are lists of values.
func countFields(operation *gqlgen.OperationContext, selections ast.SelectionSet) (fields, lists int) {
	for _, field := range gqlgen.CollectFields(operation, selections, nil) {
		fieldsBelow, listsBelow := countFields(operation, field.Selections)
		fields += 1 + fieldsBelow
		lists += listsBelow
		if field.Name == "values" || field.Name == "json" {
			lists++
		}
	}
	return fields, lists
}
