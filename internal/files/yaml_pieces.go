package files

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// pieceBytes is about how much YAML is parsed at a time. The library's tree takes
// fifteen times its text, so a large file is parsed in pieces, on all processors.
const pieceBytes = 64 << 10

const maxPiecesAtOnce = 32

// piece is a run of lines that starts with the file, or with an item of a list.
type piece struct {
	// list is the key of the list that the piece starts in, and indent that of its items.
	list   string
	indent int
	text   string
	// linesBefore is how many lines of the file come before text.
	linesBefore int
	root        *yaml.Node // nil if the piece does not parse by itself
}

// readYAMLInPieces reads a large file piece by piece. If the pieces depend on each
// other, as through an alias, or one has a syntax error, it reads nothing and returns false.
func (r *reader) readYAMLInPieces(name, text string) bool {
	pieces := splitYAML(text)
	if len(pieces) < 2 {
		return false
	}
	before := *r
	src := r.newSource(name)
	var previous *yaml.Node
	for batch := range slices.Chunk(pieces, min(4*runtime.GOMAXPROCS(0), maxPiecesAtOnce)) {
		treeBytes := 0
		for _, p := range batch {
			treeBytes += countYAMLMarks(p.text) * yamlMarkBytes
		}
		if !r.hold(0, treeBytes) {
			break
		}
		var parsing sync.WaitGroup
		for i := range batch {
			parsing.Go(batch[i].parse)
		}
		parsing.Wait()
		for i, p := range batch {
			if p.root == nil || previous != nil && !p.continues(previous) {
				*r = before
				return false
			}
			r.readDocument(src, &yamlNode{r, src, p.root})
			previous, batch[i].root = p.root, nil
		}
		r.hold(0, -treeBytes)
		if r.stopped() {
			break
		}
	}
	return true
}

// splitYAML cuts at lines that look like the start of an item. parse and continues prove it right.
func splitYAML(text string) []piece {
	var pieces []piece
	var current piece
	start, at, number := 0, 0, 0
	list, indent := "", -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		depth := len(line) - len(content)
		if isItem := strings.HasPrefix(content, "- "); isItem && list != "" && (indent < 0 || depth == indent) {
			if at-start >= pieceBytes && indent >= 0 {
				current.text = text[start:at]
				pieces = append(pieces, current)
				current, start = piece{list: list, indent: indent, linesBefore: number}, at
			}
			indent = depth
		} else if key, isKey := strings.CutSuffix(strings.TrimSpace(line), ":"); isKey && depth == 0 && key != "" && key[0] != '#' {
			if _, isList := kindNamed(key); !isList {
				key = ""
			}
			list, indent = key, -1
		}
		at, number = at+len(line), number+1
	}
	current.text = text[start:]
	return append(pieces, current)
}

func (p *piece) parse() {
	text, shift := p.text, p.linesBefore
	if p.list != "" {
		text, shift = p.list+":\n"+text, shift-1
	}
	if len(text) > 16*pieceBytes {
		return // not a plain list, so it must pass the limits on a whole file
	}
	var document, another yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) == nil && errors.Is(decoder.Decode(&another), io.EOF) {
		p.root = document.Content[0]
		shiftLines(p.root, shift)
	}
}

// continues reports whether the previous piece ended in the list that this one starts in.
func (p *piece) continues(previous *yaml.Node) bool {
	if previous.Kind != yaml.MappingNode || len(previous.Content) < 2 {
		return false
	}
	key, value := previous.Content[len(previous.Content)-2], previous.Content[len(previous.Content)-1]
	return key.Value == p.list && value.Kind == yaml.SequenceNode && value.Style == 0 && value.Column == p.indent+1
}

func shiftLines(node *yaml.Node, by int) {
	node.Line += by
	for _, inner := range node.Content {
		shiftLines(inner, by)
	}
}
