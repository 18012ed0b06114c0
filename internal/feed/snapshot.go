package feed

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/models"
)

// pieces is a body in parts, so that a snapshot can share the catalog's bytes with the one before it.
type pieces [][]byte

func encodeSnapshot(e *edition) pieces {
	body := pieces{appendHead(nil, e.cursor)}
	comma := []byte(",")
	for _, kind := range models.Kinds() {
		separator := []byte(nil)
		body = append(body, []byte(`,"`+kind.Spec().Plural+`":[`))
		for run := range e.catalog().UnmaskedColumns(kind) {
			body = append(body, separator, run)
			separator = comma
		}
		body = append(body, []byte("]"))
	}
	if e.cursor.Sets {
		body = append(body, encodeSets(e.sets()))
	}
	return append(body, []byte("}\n"))
}

func encodeSets(sets []*models.Item) []byte {
	out := []byte(`,"` + models.FeatureSet.Spec().Plural + `":[`)
	for i, set := range sets {
		if i > 0 {
			out = append(out, ',')
		}
		out = set.AppendColumns(out)
	}
	return append(out, ']')
}

func compress(plain pieces) pieces {
	var out bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // the level is valid, and a buffer takes any write
	for _, piece := range plain {
		_, _ = zipper.Write(piece)
	}
	_ = zipper.Close()
	return pieces{slices.Clone(out.Bytes())} // without the spare capacity
}

// Snapshot answers with all that a router should serve. It returns an error only before it has written anything.
func (f *Feed) Snapshot(w http.ResponseWriter, r *http.Request, router Router) error {
	s, err := f.admit(&router)
	if err != nil {
		return err
	}
	wanted := s.editionFor(&router)
	tag := `"` + wanted.cursor.String() + `"`
	w.Header().Set("ETag", "W/"+tag) // weak, because both encodings have it
	w.Header().Add("Vary", "Accept-Encoding")
	if held := r.Header.Get("If-None-Match"); held == "*" || strings.Contains(held, tag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	body := wanted.plain()
	if acceptsGzip(r.Header.Get("Accept-Encoding")) {
		w.Header().Set("Content-Encoding", "gzip")
		body = wanted.gzipped()
	}
	out := stall.ResponseWriter(w)
	done := f.downloads.start(wanted, body, out)
	defer done()
	answer(w, out, body)
	return nil
}

func acceptsGzip(header string) bool {
	for coding := range strings.SplitSeq(strings.ToLower(header), ",") {
		if name, weight, _ := strings.Cut(coding, ";"); strings.TrimSpace(name) == "gzip" {
			quality, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(weight), "q="), 64)
			return err != nil || quality > 0
		}
	}
	return false
}
