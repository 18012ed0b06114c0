package files

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// maxTokenBytes has room for the largest value, with its characters escaped.
const maxTokenBytes = 8 * models.MaxConfigBytes

// scan streams a part. It calls start for each element, and end with the text of
// each cell or shared string.
func (w *workbook) scan(name string, start func(xml.StartElement) error, end func(text string) error) error {
	part, err := w.open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	// encoding/xml holds a whole tag or text in memory, however long it is.
	limited := &io.LimitedReader{R: part}
	decoder := xml.NewDecoder(limited)
	var text cellContent
	for {
		limited.N = maxTokenBytes
		token, err := decoder.RawToken()
		if limited.N == 0 || len(text.bytes) > maxTokenBytes {
			w.exceed(models.Refuse(models.TooLarge, "a cell of a workbook can have up to %s MiB", maxTokenBytes>>20))
			return w.exceeded
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			text.enter(token.Name.Local)
			err = start(token)
		case xml.CharData:
			text.add(token)
		case xml.EndElement:
			text.leave(token.Name.Local)
			if holdsText(token.Name.Local) {
				err = end(unescape(string(text.bytes)))
			}
		}
		if err != nil {
			return err
		}
	}
}

// holdsText reports whether an element is a cell or a shared string.
func holdsText(element string) bool { return element == "c" || element == "si" }

// cellContent collects the text of a cell or a shared string, from its <v> or its runs of <t>.
type cellContent struct {
	bytes  []byte
	wanted bool
	// phonetic is set inside <rPh>, whose <t> is a reading aid for East Asian text and not part of it.
	phonetic bool
}

func (c *cellContent) enter(element string) {
	if holdsText(element) {
		c.bytes = c.bytes[:0]
	}
	if element == "rPh" {
		c.phonetic = true
	}
	c.wanted = element == "v" || (element == "t" && !c.phonetic)
}

func (c *cellContent) add(text []byte) {
	if c.wanted {
		c.bytes = append(c.bytes, text...)
	}
}

func (c *cellContent) leave(element string) {
	c.wanted = false
	if element == "rPh" {
		c.phonetic = false
	}
}

var escapedCharacter = regexp.MustCompile(`_x[0-9a-fA-F]{4}_`)

// unescape undoes the _x000D_ with which xlsx writes characters that XML cannot carry.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
		code, _ := strconv.ParseUint(escaped[2:6], 16, 16)
		return string(rune(code))
	})
}

func (w *workbook) readStrings(name string) error {
	ignoreStart := func(xml.StartElement) error { return nil }
	return w.scan(name, ignoreStart, func(text string) error {
		w.sharedTexts = append(w.sharedTexts, text)
		w.keep(1, 0) // its bytes have been counted with the part's
		w.reserveText(len(text))
		return w.exceeded
	})
}
