package service

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/jsonout"
)

// deadline is the caller's own limit on a call. The answer holds what has been read by then.
type deadline struct {
	TimeoutMillis uint32 `json:"timeoutMs"`
}

func (d deadline) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if d.TimeoutMillis == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(d.TimeoutMillis)*time.Millisecond)
}

func required(key string) error { return models.Refuse(models.Invalid, "%s is required", key) }

func checkBatches(batches ...router.Batch) error {
	for _, batch := range batches {
		if batch.IDs == nil {
			return required("ids")
		}
		if batch.FeatureIDs == nil {
			return required("featureIds")
		}
	}
	return nil
}

type featuresBody struct {
	router.Batch
	deadline
}

func (s *service) features(w http.ResponseWriter, r *http.Request, body *featuresBody) error {
	if err := checkBatches(body.Batch); err != nil {
		return err
	}
	ctx, cancel := body.limit(r.Context())
	defer cancel()
	results, err := s.router.GetFeatureBatchGroup(ctx, []router.Batch{body.Batch})
	if err != nil {
		return err
	}
	return writeAnswer(w, r, results[0].AppendAnswer)
}

type groupsBody struct {
	Groups []router.Batch `json:"groups"`
	deadline
}

func (s *service) groups(w http.ResponseWriter, r *http.Request, body *groupsBody) error {
	if body.Groups == nil {
		return required("groups")
	}
	if err := checkBatches(body.Groups...); err != nil {
		return err
	}
	ctx, cancel := body.limit(r.Context())
	defer cancel()
	results, err := s.router.GetFeatureBatchGroup(ctx, body.Groups)
	if err != nil {
		return err
	}
	return writeAnswer(w, r, func(out []byte) ([]byte, error) { return appendGroups(out, results) })
}

type registrationsBody struct {
	RegisterIDs []int64 `json:"registerIds"`
	caller.Request
	deadline
}

func (s *service) registrations(w http.ResponseWriter, r *http.Request, body *registrationsBody) error {
	if body.RegisterIDs == nil {
		return required("registerIds")
	}
	ctx, cancel := body.limit(r.Context())
	defer cancel()
	slices.Sort(body.RegisterIDs)
	table, err := s.caller.Read(ctx, s.router.View(), body.RegisterIDs, body.Request)
	if err != nil {
		return err
	}
	return writeAnswer(w, r, table.AppendAnswer)
}

type featureSetBody struct {
	caller.SetRequest
	deadline
}

func (s *service) featureSet(w http.ResponseWriter, r *http.Request, body *featureSetBody) error {
	ctx, cancel := body.limit(r.Context())
	defer cancel()
	answer, err := s.caller.GetSet(ctx, r.PathValue("name"), body.SetRequest)
	if err != nil {
		return err
	}
	return writeAnswer(w, r, answer.AppendJSON)
}

func (s *service) trial(w http.ResponseWriter, r *http.Request, trial *models.Trial) error {
	answer, err := s.caller.Try(r.Context(), *trial)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := wire.WriteAnswer(&text, answer); err != nil {
		return err
	}
	return send(w, r, http.StatusOK, text.Bytes())
}

// appendGroups writes {"groups": [...]}.
func appendGroups(out []byte, results []*router.Result) (_ []byte, err error) {
	out = append(out, `{"groups":[`...)
	for _, result := range results {
		out, err = result.AppendAnswer(jsonout.Comma(out))
		if err != nil {
			return nil, err
		}
	}
	return append(out, "]}"...), nil
}
