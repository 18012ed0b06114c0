// Package assert holds the assertions of all our tests. Each stops the test when it fails,
// so call it from the test's own goroutine. The value that was got comes before the wanted one.
package assert

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

// NoError fails if there is an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Must returns a call's value, and fails if the call did:
//
//	file := assert.Must(os.Open(path))(t)
//
// The test comes last because Go passes two results on only if they are the only arguments.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		NoError(t, err)
		return value
	}
}

// ErrorOf drops a call's value:
//
//	assert.ErrorIs(t, assert.ErrorOf(os.Open(path)), fs.ErrNotExist)
func ErrorOf[T any](_ T, err error) error { return err }

// Equal fails unless two values are deeply equal. A nil slice differs from an empty one.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

// True fails with a message unless the condition holds.
func True(t testing.TB, condition bool, format string, args ...any) {
	t.Helper()
	if !condition {
		t.Fatalf(format, args...)
	}
}

// Len fails unless a list has so many elements.
func Len[T any](t testing.TB, list []T, want int) {
	t.Helper()
	if len(list) != want {
		t.Fatalf("got %d elements, want %d:\n%+v", len(list), want, list)
	}
}

// Contains fails unless a text has all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%.4000s", part, text)
		}
	}
}

// NotContains fails if a text has any of the parts.
func NotContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%.4000s", part, text)
		}
	}
}

// HasPrefix fails unless a text starts with the prefix.
func HasPrefix(t testing.TB, text, prefix string) {
	t.Helper()
	if !strings.HasPrefix(text, prefix) {
		t.Fatalf("%.4000q does not start:\n%.4000s", prefix, text)
	}
}

// ErrorContains fails unless there is an error, and its message has all the parts.
func ErrorContains(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that says %q", parts)
	}
	Contains(t, err.Error(), parts...)
}

// ErrorIs fails unless the error is, or wraps, the wanted one.
func ErrorIs(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

// Refused fails unless the error is a refusal with the code, and its message has all the parts.
func Refused(t testing.TB, err error, code models.ErrorCode, parts ...string) {
	t.Helper()
	if got := models.CodeOf(err); got != code {
		t.Fatalf("got the code %q (%.4000v), want %q", got, err, code)
	}
	ErrorContains(t, err, parts...)
}
