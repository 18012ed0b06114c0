package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

const (
	// trialTimeout leaves the router time to answer with what it has.
	trialTimeout        = models.MaxLiveReadTime + 5*time.Second
	maxTrialAnswerBytes = 32 << 20
)

// Remote is featreg's end of a live read.
type Remote struct {
	url, token string
	client     http.Client
}

// NewRemote returns a client for the router at a URL, given its live read token.
func NewRemote(address, token string) (*Remote, error) {
	base, ok := outbound.ParseURL(address)
	if !ok {
		return nil, errors.New("the router's URL must look like http://127.0.0.1:8081")
	}
	client := http.Client{
		Timeout:       trialTimeout,
		CheckRedirect: outbound.NoRedirects,
	}
	return &Remote{url: base.JoinPath(TrialPath).String(), token: token, client: client}, nil
}

// Try has the router make a trial.
func (r *Remote) Try(ctx context.Context, trial models.Trial) (answer models.TrialAnswer, err error) {
	body, err := wire.Request(trial)
	if err != nil {
		return answer, fmt.Errorf("encode the trial: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return answer, fmt.Errorf("build the request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+r.token)
	response, err := r.client.Do(request)
	if err != nil {
		return answer, outbound.WithoutURL(err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		err = wire.ReadAnswer(http.MaxBytesReader(nil, response.Body, maxTrialAnswerBytes), &answer)
	case http.StatusNotFound, http.StatusUnauthorized:
		err = fmt.Errorf("%s; its --live-read-token must be featreg's --router-token", response.Status)
	default:
		err = errors.New(response.Status)
	}
	return answer, err
}
