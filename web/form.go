package web

import (
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/models"
)

const (
	// uploadMemoryBytes is how much of an upload's files stays in memory while its form is parsed.
	uploadMemoryBytes = 8 << 20
	// formCopies is how many times a form's text is in memory: as sent, decoded, in a change, and in the page
	// that shows it again.
	formCopies = 8
)

// readForm reads the whole form at once, since FormValue would take a broken one for an empty one.
// It waits for the memory that the form will need.
func (r *request) readForm(at route) error {
	body := r.memory.Spool()
	defer body.Close()
	if err := r.receive(&body, cmp.Or(at.maxBytes, maxFormBytes)); err != nil {
		return err
	}
	if err := r.awaitMemory(at, body.Size()); err != nil {
		return err
	}
	content, err := body.Reader()
	if err != nil {
		return err
	}
	return parseForm(r.Request(), content, body.Size())
}

// parseForm fills in a request's form from its body, which has been received already.
func parseForm(raw *http.Request, content io.Reader, size int64) error {
	sent := raw.Body
	defer func() { raw.Body = sent }()
	// Given any other reader, ParseForm would put its own limit in place of the route's.
	raw.Body = http.MaxBytesReader(nil, io.NopCloser(content), size)
	if err := raw.ParseForm(); err != nil {
		return errUnreadableForm(err)
	}
	err := raw.ParseMultipartForm(uploadMemoryBytes)
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return errUnreadableForm(err)
	}
	return nil
}

func (r *request) receive(body *budget.Spool, maxBytes int64) error {
	if r.Request().ContentLength == 0 {
		return nil
	}
	err := body.Receive(r.Response().Writer, r.Request(), maxBytes, io.Discard)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return models.Refuse(models.TooLarge, "this form takes up to %s MiB", maxBytes>>20)
	}
	if errors.Is(err, budget.ErrBodyBroke) {
		return errUnreadableForm(err)
	}
	return err
}

func (r *request) awaitMemory(at route, size int64) error {
	if at.takesFiles {
		return r.memory.AdmitUpload(r.ctx, size)
	}
	return r.memory.Admit(r.ctx, formCopies*size)
}

func errUnreadableForm(cause error) error {
	return models.Refuse(models.Invalid, "the address or the form cannot be read: %s", cause)
}

// dropForm frees the form, which would otherwise stay for as long as the browser takes to read the answer.
func (r *request) dropForm() {
	raw := r.Request()
	if raw.MultipartForm != nil {
		_ = raw.MultipartForm.RemoveAll() // nothing can be done about a temporary file that stays
	}
	raw.Form = nil
	raw.PostForm = nil
	raw.MultipartForm = nil
}
