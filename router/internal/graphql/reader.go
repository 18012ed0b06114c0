package graphql

import (
	"context"
	"strconv"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/graphql/schema"
)

// reader resolves a query's fields by reading them. The library calls it for all of them at once.
type reader struct {
	view   router.View
	caller *caller.Caller
}

func (r *reader) Features(
	ctx context.Context, featureIDs, ids []string, values models.Context, timeoutMillis *uint32,
) ([]*schema.Feature, error) {
	numbers, err := parseFeatureIDs(featureIDs)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withTimeout(ctx, timeoutMillis)
	defer cancel()
	results, err := r.view.GetFeatureBatchGroup(ctx, []router.Batch{{IDs: ids, FeatureIDs: numbers, Context: values}})
	if err != nil {
		return nil, err
	}
	result := results[0]
	rows := make([]int, len(ids))
	for i, id := range ids {
		rows[i] = result.IDPosition(id)
	}
	features := make([]*schema.Feature, len(numbers))
	for i, featureID := range numbers {
		features[i] = &schema.Feature{FeatureID: featureID, Result: result, Rows: rows}
	}
	return features, nil
}

func (r *reader) FeatureSet(
	ctx context.Context, name string, keys models.KeyRequest, values models.Context, requestID *string,
	timeoutMillis *uint32,
) (*schema.FeatureSet, error) {
	ctx, cancel := withTimeout(ctx, timeoutMillis)
	defer cancel()
	answer, err := r.caller.ReadSet(ctx, r.view, name, setRequest(keys, values, requestID))
	if err != nil {
		return nil, err
	}
	set := &schema.FeatureSet{Name: answer.Set.Name, Revision: answer.Revision}
	if answer.Canary != 0 {
		set.Canary = &answer.Canary
	}
	table := answer.AsText()
	failures := make(map[int64]string, len(table.Errors))
	for _, failure := range table.Errors {
		failures[failure.RegisterID] = failure.Message
	}
	set.Columns = make([]*schema.Column, len(table.Columns))
	for i, column := range table.Columns {
		set.Columns[i] = &schema.Column{Column: column, Failure: failures[column.RegisterID]}
	}
	return set, nil
}

func parseFeatureIDs(texts []string) ([]int64, error) {
	numbers := make([]int64, len(texts))
	for i, text := range texts {
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, models.Refuse(models.Invalid, "%q is not a feature's id, which is a whole number",
				models.Clip(text, models.MaxNameChars))
		}
		numbers[i] = number
	}
	return numbers, nil
}

func setRequest(keys models.KeyRequest, values models.Context, requestID *string) caller.SetRequest {
	request := caller.SetRequest{Request: keys}
	request.Context = values
	if requestID != nil {
		request.RequestID = *requestID
	}
	return request
}

// withTimeout sets no deadline for null or 0.
func withTimeout(ctx context.Context, millis *uint32) (context.Context, context.CancelFunc) {
	if millis == nil || *millis == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(*millis)*time.Millisecond)
}
