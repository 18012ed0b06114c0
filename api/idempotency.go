package api

import (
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

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	headerIdempotencyKey = "Idempotency-Key"
	headerReplayed       = "Idempotent-Replayed"
	maxKeyChars          = 255
	// maxKeptBytes bounds the answers that are compressed to see whether they can be kept.
	maxKeptBytes = 32 << 20
)

// takesKey reports whether a route honours an Idempotency-Key.
func (r route) takesKey() bool { return !r.Repeatable && r.method() != http.MethodGet }

func describeKey(operation *huma.Operation) {
	operation.Parameters = append(operation.Parameters, &huma.Param{
		Name: headerIdempotencyKey, In: "header", Schema: &huma.Schema{
			Type: huma.TypeString, MaxLength: new(maxKeyChars),
		},
		Description: "For 24 hours, a repeat of the request with the same key " +
			"gets the first answer and changes nothing.",
	})
}

// once runs a request, unless it has been run with the same key: then its answer is the first one again.
func (s *server) once(r *route, x *exchange, key string, handle func(huma.Context)) error {
	if why := models.CheckText(headerIdempotencyKey, key, maxKeyChars); !why.IsZero() {
		return models.RefuseField(headerIdempotencyKey, "%s", why)
	}
	secret := ""
	if r.Secret {
		secret = bearerToken(x.echo)
	}
	seal, err := newSeal(key, secret)
	if err != nil {
		return err
	}
	fingerprint, err := seal.fingerprint(x.echo.Request(), &x.body)
	if err != nil {
		return err
	}
	first, err := s.Replica.Once(x.Context(), x.actor, key, fingerprint, func(actor state.Actor) (state.Answer, error) {
		x.actor = actor
		if err := x.run(r, handle); err != nil {
			return state.Answer{}, err
		}
		return x.sealAnswer(seal)
	})
	if err != nil {
		return err
	}
	if first == nil { // so this request was the first, and has its own answer
		return nil
	}
	return x.replay(seal, first)
}

// sealAnswer returns the answer as it is stored, or none if it is too large to keep.
func (x *exchange) sealAnswer(seal *seal) (state.Answer, error) {
	if x.answer.Size() > maxKeptBytes {
		return state.Answer{}, nil
	}
	content, err := x.answer.Reader()
	if err != nil {
		return state.Answer{}, err
	}
	body, err := io.ReadAll(content)
	if err != nil {
		return state.Answer{}, fmt.Errorf("read the answer back: %w", err)
	}
	contentType := x.echo.Response().Header().Get(echo.HeaderContentType)
	return state.Answer{Status: x.status, ContentType: contentType, Body: seal.encrypt(body)}, nil
}

func (x *exchange) replay(seal *seal, first *state.Answer) error {
	packed, err := seal.cipher.Open(nil, nil, first.Body, nil)
	if err != nil {
		return fmt.Errorf("open the first answer: %w", err)
	}
	size, err := s2.DecodedLen(packed)
	if err != nil {
		return fmt.Errorf("measure the first answer: %w", err)
	}
	if err := x.memory.Reserve(x.Context(), int64(size)); err != nil {
		return err
	}
	body, err := s2.Decode(nil, packed)
	if err != nil {
		return fmt.Errorf("unpack the first answer: %w", err)
	}
	x.status = first.Status
	x.SetHeader(headerReplayed, "true")
	if first.Status == http.StatusNoContent {
		return nil
	}
	x.SetHeader(echo.HeaderContentType, first.ContentType)
	_, err = x.answer.Write(body)
	return err
}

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
	if err != nil {
		return nil, err
	}
	return &seal{macKey: keys[:size], cipher: aead}, nil
}

func (s *seal) fingerprint(request *http.Request, body *budget.Spool) (string, error) {
	content, err := body.Reader()
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, s.macKey)
	fmt.Fprintln(mac, request.Method, request.URL.RequestURI())
	if _, err := io.Copy(mac, content); err != nil {
		return "", fmt.Errorf("read the body: %w", err)
	}
	return hex.EncodeToString(mac.Sum(nil)), nil
}

func (s *seal) encrypt(answer []byte) []byte {
	return s.cipher.Seal(nil, nil, s2.Encode(nil, answer), nil)
}
