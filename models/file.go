package models

import "slices"

// Format is a way to write items in a file.
type Format string

// The formats. Each is also its files' extension.
const (
	YAML     Format = "yaml"
	JSONFile Format = "json"
	CSV      Format = "csv"
	XLSX     Format = "xlsx"
)

// Formats lists the formats.
func Formats() []Format { return []Format{YAML, JSONFile, CSV, XLSX} }

// File is a file's name and content. The name's extension gives its [Format].
type File struct {
	Name string
	Data []byte
}

// Scope narrows an export, or what an import may delete. An empty field narrows nothing.
type Scope struct {
	Team string `json:"team,omitempty"`
	Tag  string `json:"tag,omitempty"`
}

// Holds reports whether the item is in the team and has the tag.
func (s Scope) Holds(item *Item) bool {
	inTeam := s.Team == "" || item.Meta.Team == NameKey(s.Team)
	hasTag := s.Tag == "" || HasTag(item.Meta.Tags, s.Tag)
	return inTeam && hasTag
}

// ExportOptions say what to export, and how.
type ExportOptions struct {
	Format Format
	Scope
	Kind     Kind   // empty for all
	Query    string // a search, as in lists
	Revision int64  // 0 for the latest
	// Sheet writes one row a feature, with its registration beside it. It takes CSV or XLSX.
	Sheet bool
	// Template writes only the header: that of Kind, or else that of a Sheet. It takes CSV or XLSX.
	Template bool
}

// ImportOptions say how to turn files into operations.
type ImportOptions struct {
	// Scope bounds Prune. New items that name no team join its team, and all new items get its tag.
	Scope
	// Prune deletes the items that the files leave out.
	Prune bool
	// Overwrite lets an export undo what was published after it was made.
	Overwrite bool
	// Encoding is that of text files, such as "gb18030". Empty means UTF-8. A byte-order mark overrides it.
	Encoding string
	// Title and Description are those of the change. The default title names the first file.
	Title, Description string
}

// Place is where something stands in a file. A part that does not apply is zero.
type Place struct {
	File   string `json:"file,omitempty"`
	Sheet  string `json:"sheet,omitempty"`
	Row    int    `json:"row,omitempty"`    // of a table
	Column string `json:"column,omitempty"` // its heading, as the file spells it
	Line   int    `json:"line,omitempty"`   // of YAML or JSON
}

// Message names the place in words.
func (p Place) Message() Message {
	message := Verbatim(p.File)
	if p.Sheet != "" {
		message = Say("%s, sheet %s", message, p.Sheet)
	}
	if p.Row > 0 {
		message = Say("%s, row %s", message, p.Row)
	}
	if p.Column != "" {
		message = Say("%s, column %s", message, p.Column)
	}
	if p.Line > 0 {
		message = Say("%s, line %s", message, p.Line)
	}
	return message
}

// Finding is a problem with the place in a file that causes it, if there is one.
type Finding struct {
	Problem
	Place Place `json:"place,omitzero"`
}

// Sentence is the problem's sentence, led by its place.
func (f Finding) Sentence() Message {
	if f.Place == (Place{}) {
		return f.Problem.Sentence()
	}
	return Say("%s: %s", f.Place.Message(), f.Problem.Sentence())
}

// FilePlan is what some files would do to the published catalog. Secrets are masked.
type FilePlan struct {
	Revision int64     `json:"revision"`
	Tally    Tally     `json:"tally"`
	Edits    []Edit    `json:"edits"`
	Checks   []Finding `json:"checks"`
	// Conflicts are items whose later edits an exported file would undo. Each is an error in Checks too.
	Conflicts []Conflict `json:"conflicts"`
	// Matched counts the files' items by how they were found, and Matches lists up to [MaxListedMatches] of them.
	Matched MatchTally `json:"matched,omitzero"`
	Matches []Match    `json:"matches,omitempty"`
	// Seen is as in [Plan].
	Seen Seen `json:"seen,omitempty"`
}

// Failed reports whether a check stops the files from being applied.
func (p *FilePlan) Failed() bool { return slices.ContainsFunc(p.Checks, Finding.IsError) }

// Imported is the outcome of applying files.
type Imported struct {
	// Change is nil if the files make no difference.
	Change *Change `json:"change"`
	// Checks holds the warnings.
	Checks []Finding `json:"checks"`
}
