package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/featreg/featreg/internal/outbound"
)

// WarmSource is a place to get a snapshot from: a file, a URL that holds a saved one, or another node.
type WarmSource struct {
	file string
	url  *url.URL
}

var (
	errBadSource = errors.New("--warm-from must look like http://node-1:8888, " +
		"https://bucket.example/snapshot.tar?… or ./snapshot.tar; for s3:// and the like, give a presigned URL")
	// notAPath matches what is surely meant as a URL. Taken for a file's name, it would reach the log.
	notAPath = regexp.MustCompile(`://|\?|^https?:|^[^/]*:.*@|^[\w.-]{2,}:\d+(/|$)`)
	// startsSource matches the text after a comma that cannot be more of a URL's query.
	startsSource = regexp.MustCompile(`^(https?://|\.{0,2}/)`)
)

// ParseWarmSources reads a list with commas. Its error quotes nothing, since a URL may hold a signature.
func ParseWarmSources(list string) ([]WarmSource, error) {
	var sources []WarmSource
	for _, text := range splitSources(list) {
		if address, isWeb := outbound.ParseURL(text); isWeb {
			sources = append(sources, WarmSource{url: address})
			continue
		}
		if notAPath.MatchString(text) {
			return nil, errBadSource
		}
		sources = append(sources, WarmSource{file: text})
	}
	return sources, nil
}

// splitSources keeps a comma in a URL's query, as in Azure's spr=https,http.
func splitSources(list string) (texts []string) {
	for piece := range strings.SplitSeq(list, ",") {
		last := len(texts) - 1
		if last >= 0 && strings.Contains(texts[last], "?") && !startsSource.MatchString(piece) {
			texts[last] += "," + piece
			continue
		}
		if piece != "" {
			texts = append(texts, piece)
		}
	}
	return texts
}

// String names only the host of a URL. Its user, path and query can each hold a secret.
func (s WarmSource) String() string {
	if s.url == nil {
		return s.file
	}
	return s.url.Host
}

// isNode tells a node from a saved snapshot by the URL alone, so that the token goes to nothing else.
func (s WarmSource) isNode() bool {
	return s.url != nil && s.url.RawQuery == "" && (s.url.Path == "" || strings.HasSuffix(s.url.Path, "/"))
}

func (s WarmSource) open(ctx context.Context, nodeToken string) (io.ReadCloser, error) {
	if s.url == nil {
		return os.Open(s.file)
	}
	if s.isNode() {
		return download(ctx, s.url.JoinPath(snapshotPath), nodeToken, checkNodeAnswer)
	}
	return download(ctx, s.url, "", checkStorageAnswer)
}

// download follows no redirect, which would hand the token or the signed URL to another host.
func download(
	ctx context.Context, address *url.URL, token string, check func(*http.Response) error,
) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", outbound.WithoutURL(err))
	}
	request.Close = true // no second request follows
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client := http.Client{CheckRedirect: outbound.NoRedirects}
	response, err := client.Do(request)
	if err != nil {
		return nil, outbound.WithoutURL(err)
	}
	if err := check(response); err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response.Body, nil
}

func checkNodeAnswer(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusOK && response.Header.Get("Content-Type") == snapshotType:
		return nil
	case status == http.StatusTooManyRequests:
		return errSourceBusy
	case status == http.StatusUnauthorized:
		return errors.New("--warm-token must be its --require-token")
	case status == http.StatusServiceUnavailable:
		return errors.New("it is not ready itself")
	default:
		return fmt.Errorf("it answered %d, and not with a snapshot", status)
	}
}

// checkStorageAnswer does not quote an error's body, in which object stores repeat the signature.
func checkStorageAnswer(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		return nil
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable: // S3's "slow down"
		return errSourceBusy
	case status == http.StatusForbidden:
		return errors.New("it answered 403; if the URL is presigned, it may have expired")
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return fmt.Errorf("it answered %d, and a redirect is not followed; give the final URL", status)
	default:
		return fmt.Errorf("it answered %d; if it is a node, its URL must have no path or end in a slash", status)
	}
}
