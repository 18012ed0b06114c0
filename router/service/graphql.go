package service

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/graphql"
)

// GraphQLPath takes POSTs as the GraphQL over HTTP specification has them. docs/graphql.md describes the queries.
const GraphQLPath = "/graphql"

const (
	jsonType = "application/json"
	// graphQLResponseType is for clients that take a status of 400 for a faulty query. The others expect 200.
	graphQLResponseType = "application/graphql-response+json"
)

type graphQLBody struct {
	graphql.Request
	// Extensions are a client's own, and are ignored.
	Extensions map[string]json.RawMessage `json:"extensions"`
}

// UnmarshalJSON ignores unknown members, as the specification asks.
func (b *graphQLBody) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return errors.New("send one request, not a batch")
	}
	type plain graphQLBody
	return json.Unmarshal(data, (*plain)(b))
}

// serveGraphQL is [guard] with refusals in the form that GraphQL clients read.
func (s *service) serveGraphQL(token string) http.HandlerFunc {
	serve := admitted(s, token, s.query)
	return func(w http.ResponseWriter, r *http.Request) {
		refusal, ok := errors.AsType[*models.Error](serve(w, r))
		if !ok { // any other error is a caller that hung up
			return
		}
		status := refusal.Code.Status()
		if refusal.Code == models.Invalid {
			status = http.StatusBadRequest
		}
		refuseGraphQL(w, r, status, refusal)
	}
}

// refuseGraphQL answers a request that has not got as far as its query.
func refuseGraphQL(w http.ResponseWriter, r *http.Request, status int, refusal *models.Error) {
	setResponseType(w, r)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	body := map[string]any{"errors": graphql.Refusal(refusal).Errors}
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has gone
}

func (s *service) query(w http.ResponseWriter, r *http.Request, body *graphQLBody) error {
	// A page on another site can post any other type without asking the browser first.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != jsonType {
		refusal := models.Refuse(models.Invalid, "send the header Content-Type: application/json")
		refuseGraphQL(w, r, http.StatusUnsupportedMediaType, refusal)
		return nil
	}
	if body.Query == "" {
		return required("query")
	}
	answer, err := graphql.Run(r.Context(), s.router.View(), s.caller, body.Request)
	if err != nil {
		return err
	}
	status := http.StatusOK
	switch {
	case answer.Refused == models.Invalid && responseType(r) == graphQLResponseType:
		status = http.StatusBadRequest
	case answer.Refused != models.Invalid && answer.Refused != "":
		status = answer.Refused.Status()
	}
	return writeGraphQL(w, r, status, answer)
}

// responseType is the newer type for a client that names it.
func responseType(r *http.Request) string {
	for accepted := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		mediaType, parameters, _ := mime.ParseMediaType(accepted)
		weight, err := strconv.ParseFloat(parameters["q"], 64)
		isRuledOut := err == nil && weight == 0
		if mediaType == graphQLResponseType && !isRuledOut {
			return graphQLResponseType
		}
	}
	return jsonType
}

func setResponseType(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", responseType(r)+"; charset=utf-8")
}

// writeGraphQL sends the data as it is, since encoding/json would go through it once more and copy it.
func writeGraphQL(w http.ResponseWriter, r *http.Request, status int, answer *graphql.Answer) error {
	head := []byte("{")
	if len(answer.Errors) > 0 {
		faults, err := json.Marshal(answer.Errors)
		if err != nil {
			return err
		}
		head = append(append(head, `"errors":`...), faults...)
	}
	if len(answer.Errors) > 0 && answer.Data != nil {
		head = append(head, ',')
	}
	if answer.Data != nil {
		head = append(head, `"data":`...)
	}
	setResponseType(w, r)
	return send(w, r, status, head, answer.Data, []byte("}\n"))
}
