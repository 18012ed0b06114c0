package files

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/featreg/featreg/models"
)

// reader holds the state of one import. Its methods return no errors: they add to findings, or set exceeded.
type reader struct {
	catalog  Published
	options  models.ImportOptions
	encoding encoding.Encoding
	targets  [models.KindCount]map[string]*target // by kind and name
	names    map[string]string                    // of fields, by heading

	sections []*section
	entries  [models.KindCount][]*entry // by kind
	// memberships are what the rows of sheets say under [setHeading], in order.
	memberships []membership
	findings    []models.Finding
	// skippedRows is set if an error kept a row, or a whole file, from becoming entries.
	skippedRows bool

	valueCount    int
	expandedBytes int
	footprint     footprint
	// exceeded is the first limit that was passed, or a failure to read the database. It ends the import.
	exceeded error
}

// Read turns files into operations on a catalog. What is wrong inside a file is
// among the result's findings. An error means bad options or a limit passed.
//
// memory is the most that reading the files and planning their operations may take.
func Read(files []models.File, catalog Published, options models.ImportOptions, memory int64) (*Import, error) {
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
	r.checkFootprint()
	for _, file := range files {
		if !r.stopped() {
			r.readFile(file)
		}
	}
	imported := r.resolve()
	pruned := max(len(imported.Ops)-r.entryCount(), 0)
	r.reserve(pruned * itemBytes)
	if r.exceeded != nil {
		return nil, r.exceeded
	}
	return imported, nil
}

func newReader(catalog Published, options models.ImportOptions) (*reader, error) {
	scope, err := cleanScope(options.Scope)
	if err != nil {
		return nil, err
	}
	options.Scope = scope
	textEncoding, err := encodingNamed(options.Encoding)
	if err != nil {
		return nil, err
	}
	r := &reader{catalog: catalog, options: options, encoding: textEncoding}
	for i, kind := range models.AllKinds() {
		r.targets[i] = targetsOf(catalog, kind)
	}
	r.names = headingNames(r.targets)
	return r, nil
}

func encodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, models.RefuseField("encoding",
			"%q is not an encoding; use a name such as utf-8, gb18030 or utf-16le", clip(name))
	}
	return named, nil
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
		r.skip(place, models.Say("the name must end in .yaml, .yml, .json, .csv, .tsv or .xlsx"))
		return
	}
	sectionsBefore := len(r.sections)
	findingsBefore := len(r.findings)
	entriesBefore := r.entryCount()
	if format == models.XLSX {
		r.readXLSX(file)
	} else {
		r.readText(file, format)
	}
	// Only an export is empty on purpose. Any other empty file is a download or a save that failed.
	isEmpty := r.entryCount() == entriesBefore
	isExport := slices.ContainsFunc(r.sections[sectionsBefore:], func(s *section) bool { return s.note != nil })
	if isEmpty && hasError(r.findings[findingsBefore:]) {
		r.skippedRows = true
	} else if isEmpty && !isExport {
		r.skip(place, models.Say("the file holds no data source, feature, registration or feature set"))
	}
}

func (r *reader) readText(file models.File, format models.Format) {
	text, ok := r.decode(file)
	if !ok {
		return
	}
	switch format {
	case models.YAML:
		r.readYAML(file.Name, text)
	case models.JSONFile:
		r.readJSON(file.Name, text)
	case models.CSV:
		r.readCSV(file.Name, text)
	}
}

// decode returns a file's text as UTF-8, or reports why it cannot. A byte-order mark overrides the encoding.
func (r *reader) decode(file models.File) (string, bool) {
	data, _, err := transform.Bytes(unicode.BOMOverride(r.encoding.NewDecoder()), file.Data)
	// Decoders put U+FFFD for what they cannot read. Valid UTF-8 may hold that character itself.
	firstBad := bytes.IndexRune(data, utf8.RuneError)
	isGarbled := firstBad >= 0 && (r.encoding != unicode.UTF8 || !utf8.Valid(file.Data))
	if err != nil || isGarbled {
		line := 1 + bytes.Count(data[:max(firstBad, 0)], []byte("\n"))
		name, _ := htmlindex.Name(r.encoding)
		r.fail(models.Place{File: file.Name, Line: line}, models.Say(
			"the text is not valid %s; name its encoding with the encoding option, such as gb18030 for Excel on Chinese Windows",
			name))
		return "", false
	}
	return strings.TrimPrefix(string(data), byteOrderMark), true
}

// markdownFence stands around text that was copied from a chat or a wiki.
const markdownFence = "```"

func hasMarkdownFence(text string) bool {
	return strings.HasPrefix(text, markdownFence) || strings.Contains(text, "\n"+markdownFence)
}

func fenced() models.Message {
	return models.Say("this is Markdown; remove the Markdown fence (```), and any words outside it")
}

const byteOrderMark = "\uFEFF"

func (r *reader) newSection(file string) *section {
	sec := &section{file: file}
	r.sections = append(r.sections, sec)
	return sec
}

func (r *reader) add(e *entry) {
	if key := e.field(e.kind.Spec().Key); key != nil && !key.value.IsNull() {
		e.id = key.value
	}
	r.entries[e.kind.Index()] = append(r.entries[e.kind.Index()], e)
	if r.entryCount() > models.MaxOps {
		r.exceed(models.Refuse(models.TooLarge, "an import can have up to %s items; split it", models.MaxOps))
	}
	r.reserve(itemBytes)
}

func (r *reader) entryCount() (count int) {
	for _, ofKind := range r.entries {
		count += len(ofKind)
	}
	return count
}

// stopped reports whether to read no further, because a limit was passed or there are too many errors.
func (r *reader) stopped() bool {
	if r.exceeded != nil {
		return true
	}
	return len(r.findings) > maxFindings && hasError(r.findings[maxFindings:])
}

func (r *reader) fail(place models.Place, message models.Message) {
	if !r.stopped() {
		r.report(models.SeverityError, place, message)
	}
}

// skip is fail for an error that keeps a row or a file from being read.
func (r *reader) skip(place models.Place, message models.Message) {
	r.skippedRows = true
	r.fail(place, message)
}

// warn drops what is past the limit, so that warnings alone never end an import.
func (r *reader) warn(place models.Place, message models.Message) {
	if len(r.findings) < maxFindings {
		r.report(models.SeverityWarning, place, message)
	}
}

func (r *reader) report(severity models.Severity, place models.Place, message models.Message) {
	problem := models.Problem{Severity: severity, Code: models.CodeInvalid, Message: message}
	r.findings = append(r.findings, models.Finding{Problem: problem, Place: place})
}

func hasError(findings []models.Finding) bool {
	return slices.ContainsFunc(findings, models.Finding.IsError)
}
