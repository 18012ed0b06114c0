package files

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/featreg/featreg/models"
)

// reader holds the state of one import.
type reader struct {
	catalog  Catalog
	options  models.ImportOptions
	encoding encoding.Encoding
	targets  [3]map[string]*target
	names    map[string]string // of fields, by heading

	sources  []*source
	entries  [3][]*entry
	findings []models.Finding

	values, bytes int
	footprint     footprint
	// exceeded is the first limit that was passed. It ends the import.
	exceeded error
}

// Read turns files into operations on a catalog. What is wrong inside a file is
// among the result's findings. An error means bad options or a limit passed.
//
// memory is the most that reading the files and planning their operations may take.
func Read(files []models.File, catalog Catalog, options models.ImportOptions, memory int64) (*Import, error) {
	r, err := newReader(catalog, options)
	if err != nil {
		return nil, err
	}
	var size int64
	for _, file := range files {
		size += int64(len(file.Data))
	}
	if err := CheckSize(len(files), size); err != nil {
		return nil, err
	}
	r.footprint = footprint{limit: memory, files: size}
	r.hold(0, 0)
	for _, file := range files {
		if !r.stopped() {
			r.readFile(file)
		}
	}
	imported := r.resolve()
	if r.exceeded != nil {
		return nil, r.exceeded
	}
	pruned := max(len(imported.Ops)-r.entryCount(), 0)
	if !r.hold(0, pruned*itemBytes) {
		return nil, r.exceeded
	}
	return imported, nil
}

func newReader(catalog Catalog, options models.ImportOptions) (*reader, error) {
	r := &reader{catalog: catalog, options: options, encoding: unicode.UTF8}
	var err error
	if r.options.Scope, err = cleanScope(options.Scope); err != nil {
		return nil, err
	}
	if options.Encoding != "" {
		if r.encoding, err = htmlindex.Get(options.Encoding); err != nil {
			return nil, models.RefuseField("encoding", "%q is not an encoding; use a name such as utf-8, gb18030 or utf-16le", clip(options.Encoding))
		}
	}
	for i := range r.targets {
		r.targets[i] = targetsOf(&catalog.Schema[i], catalog.Site)
	}
	r.names = headingNames(r.targets)
	return r, nil
}

// cleanScope spells a scope as items do.
func cleanScope(scope models.Scope) (models.Scope, error) {
	team, ok := models.Handle(scope.Team)
	if !ok && scope.Team != "" {
		return scope, models.RefuseField("team", "%s", models.NotAHandle(clip(scope.Team)))
	}
	return models.Scope{Team: team, Tag: strings.TrimSpace(scope.Tag)}, nil
}

func (r *reader) readFile(file models.File) {
	place := models.Place{File: file.Name}
	format, known := FormatOf(file.Name)
	if !known {
		r.fail(place, models.Say("the name must end in .yaml, .yml, .json, .csv, .tsv or .xlsx"))
		return
	}
	sources, findings, entries := len(r.sources), len(r.findings), r.entryCount()
	if format == models.XLSX {
		r.readXLSX(file)
	} else if text, ok := r.decode(file); ok {
		map[models.Format]func(name, text string){
			models.YAML: r.readYAML, models.JSONFile: r.readJSON, models.CSV: r.readCSV,
		}[format](file.Name, text)
	}
	// Only an export is empty on purpose. Any other empty file is a download or a save that failed.
	exported := slices.ContainsFunc(r.sources[sources:], func(s *source) bool { return s.stamp != nil })
	if r.entryCount() == entries && !exported && !hasError(r.findings[findings:]) {
		r.fail(place, models.Say("the file holds no data source, feature or registration"))
	}
}

func (r *reader) decode(file models.File) (string, bool) {
	data, err := r.encoding.NewDecoder().Bytes(file.Data)
	// Decoders put U+FFFD for what they cannot read. Valid UTF-8 may hold that character itself.
	bad := bytes.IndexRune(data, utf8.RuneError)
	if err != nil || bad >= 0 && (r.encoding != unicode.UTF8 || !utf8.Valid(file.Data)) {
		name, _ := htmlindex.Name(r.encoding)
		r.fail(models.Place{File: file.Name, Line: 1 + bytes.Count(data[:max(bad, 0)], []byte("\n"))},
			models.Say("the text is not valid %s; name its encoding with the encoding option, such as gb18030 for Excel on Chinese Windows", name))
		return "", false
	}
	return strings.TrimPrefix(string(data), byteOrderMark), true
}

const byteOrderMark = "\uFEFF"

func (r *reader) newSource(file string) *source {
	src := &source{file: file}
	r.sources = append(r.sources, src)
	return src
}

func (r *reader) add(e *entry) {
	if key := e.field(e.kind.Spec().Key); key != nil && !key.value.IsNull() {
		e.id = key.value
	}
	r.entries[e.kind.Index()] = append(r.entries[e.kind.Index()], e)
	if r.entryCount() > models.MaxOps {
		r.exceed(models.Refuse(models.TooLarge, "an import can have up to %s items; split it", models.MaxOps))
	}
	r.hold(0, itemBytes)
}

func (r *reader) entryCount() int { return len(r.entries[0]) + len(r.entries[1]) + len(r.entries[2]) }

// spend counts values and bytes that are held in memory, and reports whether to go on.
// Aliases, shared strings and zip all let a small file stand for a huge one.
func (r *reader) spend(values, bytes int) bool {
	return r.count(values, bytes) && r.hold(bytes, values*valueBytes)
}

// count is spend for what is read and then let go.
func (r *reader) count(values, bytes int) bool {
	r.values, r.bytes = r.values+values, r.bytes+bytes
	switch {
	case r.exceeded != nil:
	case r.values > maxValues:
		r.exceed(tooManyValues())
	case r.bytes > maxExpandedBytes:
		r.exceed(tooLargeExpanded())
	}
	return r.exceeded == nil
}

func tooManyValues() error {
	return models.Refuse(models.TooLarge, "an import can have up to %s cells or values, counting each use of a YAML alias; split it", maxValues)
}

func tooLargeExpanded() error {
	return models.Refuse(models.TooLarge, "an import can have up to %s MiB once unzipped or with its YAML aliases written out; split it", maxExpandedBytes>>20)
}

func (r *reader) exceed(err error) {
	if r.exceeded == nil {
		r.exceeded = err
	}
}

func (r *reader) stopped() bool {
	return r.exceeded != nil || len(r.findings) > maxFindings && hasError(r.findings[maxFindings:])
}

func (r *reader) fail(place models.Place, message models.Message) {
	if !r.stopped() {
		r.report(models.SeverityError, place, message)
	}
}

// warn drops what is past the limit, so that warnings alone never end an import.
func (r *reader) warn(place models.Place, message models.Message) {
	if len(r.findings) < maxFindings {
		r.report(models.SeverityWarning, place, message)
	}
}

func (r *reader) report(severity models.Severity, place models.Place, message models.Message) {
	r.findings = append(r.findings, models.Finding{
		Problem: models.Problem{Severity: severity, Code: models.CodeInvalid, Message: message}, Place: place,
	})
}

func hasError(findings []models.Finding) bool {
	return slices.ContainsFunc(findings, models.Finding.IsError)
}
