package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"syscall"
	"time"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/models"
)

const maxAnswerBytes = 16 << 10

// newDialer checks each address after its name is resolved, so that no DNS answer can get around the check.
func newDialer() *net.Dialer {
	checkAddress := func(_, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return checkDestination(resolved.Addr())
	}
	return &net.Dialer{Timeout: attemptTimeout, Control: checkAddress}
}

// newHTTPClient uses no proxy, which would dial on its behalf without the check.
func newHTTPClient(roots *x509.CertPool) *http.Client {
	return &http.Client{
		CheckRedirect: outbound.NoRedirects,
		Transport: &http.Transport{
			DialContext:            newDialer().DialContext,
			TLSClientConfig:        &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout:    attemptTimeout,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

func (n *Notifier) postJSON(ctx context.Context, address string, payload any) (answer []byte, err error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, fmt.Errorf("encode the message: %w", err)
	}
	return n.post(ctx, address, http.Header{}, body)
}

// post returns the start of a 2xx answer. Any other is an error.
func (n *Notifier) post(ctx context.Context, address string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, plainCause(err)
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	request.Header.Set("User-Agent", "featreg")
	response, err := n.client.Do(request)
	if err != nil {
		return nil, plainCause(err)
	}
	defer response.Body.Close()

	// The status stands, even if the body breaks off.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err := statusError(response, answer); err != nil {
		return nil, err
	}
	return answer, nil
}

// statusError returns nil for a 2xx answer.
func statusError(response *http.Response, answer []byte) error {
	status := response.StatusCode
	switch status / 100 {
	case 2:
		return nil
	case 3:
		why := models.Say("HTTP %s: redirects are not followed; give the endpoint its final URL", status)
		return errors.New(why.String())
	default:
		return refusalError{
			error: fmt.Errorf("HTTP %d %s", status, answer),
			// 400 is not final: receivers answer it to a wrong signature, which an admin can put right.
			final:      status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity,
			gone:       status == http.StatusGone,
			retryAfter: parseRetryAfter(response.Header.Get("Retry-After")),
		}
	}
}

// plainCause puts a timeout into plain words, and drops the URL that net/http quotes in its
// errors, since it may hold a token.
func plainCause(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New(models.Say("no answer within %s", attemptTimeout).String())
	}
	return outbound.WithoutURL(err)
}

// parseRetryAfter reads either form of the header: seconds, or a date.
func parseRetryAfter(value string) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 if there is no header
	return time.Duration(seconds) * time.Second
}
