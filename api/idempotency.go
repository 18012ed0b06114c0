package api

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/klauspost/compress/s2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

const (
	headerIdempotencyKey = "Idempotency-Key"
	headerReplayed       = "Idempotent-Replayed"
	maxKeyChars          = 255
)

// takesKey reports whether a route honours an Idempotency-Key.
func (r route) takesKey() bool { return !r.Repeatable && r.method() != http.MethodGet }

func describeKey(operation *huma.Operation) {
	operation.Parameters = append(operation.Parameters, &huma.Param{
		Name: headerIdempotencyKey, In: "header", Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(maxKeyChars)},
		Description: "For 24 hours, a repeat of the request with the same key gets the first answer and changes nothing.",
	})
}

// once runs a request, unless it has been run with the same key: then it sends the first answer again.
func (s *server) once(c echo.Context, r route, actor registry.Actor, key string, run func(registry.Actor) error) error {
	if why := models.CheckText(headerIdempotencyKey, key, maxKeyChars); !why.IsZero() {
		return models.RefuseField(headerIdempotencyKey, "%s", why)
	}
	request := c.Request()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return explain(err)
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	secret := ""
	if r.Secret {
		secret = bearerToken(c)
	}
	seal, err := newSeal(key, secret)
	if err != nil {
		return err
	}
	first, err := s.reg.Once(request.Context(), actor, key, seal.fingerprint(request, body), func(actor registry.Actor) (registry.Answer, error) {
		response := c.Response()
		copied := &copyingWriter{ResponseWriter: response.Writer}
		response.Writer = copied
		defer func() { response.Writer = copied.ResponseWriter }()
		err := run(actor)
		return registry.Answer{
			Status: response.Status, ContentType: response.Header().Get(echo.HeaderContentType), Body: seal.close(copied.body),
		}, err
	})
	if err != nil || first == nil {
		return err
	}
	if body, err = seal.open(first.Body); err != nil {
		return err
	}
	c.Response().Header().Set(headerReplayed, "true")
	if first.Status == http.StatusNoContent {
		return c.NoContent(first.Status)
	}
	writeBytes(c, first.Status, first.ContentType, body)
	return nil
}

// copyingWriter keeps all of an answer, even if the caller is no longer there to take it.
type copyingWriter struct {
	http.ResponseWriter
	body []byte
}

func (w *copyingWriter) Write(data []byte) (int, error) {
	w.body = append(w.body, data...)
	return w.ResponseWriter.Write(data)
}

func (w *copyingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// seal protects what is stored about a request. Given a secret that the database does not
// hold, a dump reveals neither a new token in the answer nor a password in the request.
type seal struct {
	macKey []byte
	cipher cipher.AEAD
}

func newSeal(key, secret string) (*seal, error) {
	const size = 32
	keys, err := hkdf.Key(sha256.New, []byte(secret), []byte(key), "featreg "+headerIdempotencyKey, 2*size)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[size:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &seal{macKey: keys[:size], cipher: aead}, err
}

func (s *seal) fingerprint(request *http.Request, body []byte) string {
	mac := hmac.New(sha256.New, s.macKey)
	fmt.Fprintln(mac, request.Method, request.URL.RequestURI())
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *seal) close(answer []byte) []byte {
	return s.cipher.Seal(nil, nil, s2.Encode(nil, answer), nil)
}

func (s *seal) open(sealed []byte) ([]byte, error) {
	packed, err := s.cipher.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, err
	}
	return s2.Decode(nil, packed)
}
