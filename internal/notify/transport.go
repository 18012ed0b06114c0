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
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/featreg/featreg/models"
)

const maxAnswerBytes = 16 << 10

// newDialer checks each address after its name is resolved, so that no DNS answer can get around the check.
func newDialer() *net.Dialer {
	return &net.Dialer{Timeout: attemptTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return models.CheckDestination(resolved.Addr())
	}}
}

// newHTTPClient uses no proxy, which would dial on its behalf without the check.
func newHTTPClient(roots *x509.CertPool) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: newDialer().DialContext, TLSClientConfig: &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout: attemptTimeout, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

func (n *Notifier) postJSON(ctx context.Context, address string, payload any) (answer []byte, err error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	return n.post(ctx, address, http.Header{}, body)
}

// post returns the start of a 2xx answer. Any other is an error.
func (n *Notifier) post(ctx context.Context, address string, header http.Header, body []byte) (answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header = header
	header.Set("Content-Type", "application/json; charset=utf-8")
	header.Set("User-Agent", "featreg")
	response, err := n.client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // the status stands, even if the body breaks off
	switch status := response.StatusCode; status / 100 {
	case 2:
		return answer, nil
	case 3:
		return nil, fmt.Errorf("HTTP %d: redirects are not followed; give the endpoint its final URL", status)
	default:
		// 400 is not final: receivers answer it to a wrong signature, which an admin can put right.
		return nil, refusalError{
			error: fmt.Errorf("HTTP %d %s", status, answer),
			final: status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity,
			gone:  status == http.StatusGone, retryAfter: retryAfter(response.Header.Get("Retry-After")),
		}
	}
}

func withoutURL(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", attemptTimeout)
	}
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err
	}
	return err
}

// retryAfter reads either form of the header: seconds, or a date.
func retryAfter(value string) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 if there is no header
	return time.Duration(seconds) * time.Second
}
