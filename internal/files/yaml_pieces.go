package files

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// pieceBytes is about how much YAML is parsed at a time. The library only parses a document whole, into a
// tree twenty times the size of its text. For an export of 250,000 items, which is the limit of an import,
// that tree alone was measured at 1,156 MiB. So a large file is handed to the library in pieces.
const pieceBytes = 64 << 10

// A piece grows past maxPieceBytes only if its file cannot be cut between items. Such a file is read whole.
const maxPieceBytes = 16 * pieceBytes

// piece is a run of lines that starts with the file, or with an item of a list.
type piece struct {
	// list is the key of the list that the piece starts in, and indent that of its items.
	list   string
	indent int
	text   string
	// linesBefore is how many lines of the file come before text.
	linesBefore int
}

// readYAMLInPieces reads a large file piece by piece. If the pieces depend on each
// other, as through an alias, or one has a syntax error, it reads nothing and returns false.
func (r *reader) readYAMLInPieces(name, text string) bool {
	pieces := splitYAML(text)
	if len(pieces) < 2 {
		return false
	}
	before := *r // to undo what the first pieces added, if a later one fails
	sec := r.newSection(name)
	var previous *yaml.Node
	for _, p := range pieces {
		treeBytes := countYAMLMarks(p.text) * yamlMarkBytes
		r.reserve(treeBytes)
		if r.exceeded != nil {
			break
		}
		root := p.parse()
		if root == nil || (previous != nil && !p.continues(previous)) {
			*r = before
			return false
		}
		r.readDocument(sec, &yamlNode{reader: r, section: sec, node: root})
		previous = root
		r.reserve(-treeBytes)
		if r.stopped() {
			break
		}
	}
	return true
}

// splitYAML cuts at lines that look like the start of an item. Such a line could be inside a quoted
// text, but then the pieces fail [piece.parse] or [piece.continues].
func splitYAML(text string) []piece {
	var pieces []piece
	var current piece
	// start is the offset of the current piece, and at that of the line.
	var start, at, linesBefore int
	// list is the key of the list that the line is in. indent is negative until its first item.
	list := ""
	indent := -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		depth := len(line) - len(content)
		isItem := list != "" && strings.HasPrefix(content, "- ")
		switch {
		case isItem && indent < 0:
			indent = depth
		case isItem && depth == indent:
			if at-start >= pieceBytes {
				current.text = text[start:at]
				pieces = append(pieces, current)
				current = piece{list: list, indent: indent, linesBefore: linesBefore}
				start = at
			}
		case depth == 0 && opensBlock(line):
			list = listOpenedBy(line)
			indent = -1
		}
		at += len(line)
		linesBefore++
	}
	current.text = text[start:]
	return append(pieces, current)
}

// opensBlock reports whether a line is only a key, whose value is on the lines below.
func opensBlock(line string) bool {
	key, isKey := strings.CutSuffix(strings.TrimSpace(line), ":")
	return isKey && key != "" && key[0] != '#'
}

// listOpenedBy returns the key of a line that opens a block, if it names a kind of item, or else "".
func listOpenedBy(line string) string {
	key := strings.TrimSuffix(strings.TrimSpace(line), ":")
	if _, isList := kindNamed(key); !isList {
		return ""
	}
	return key
}

// parse returns the piece's tree, with the file's line numbers. It is nil unless the piece is one document.
func (p *piece) parse() *yaml.Node {
	text := p.text
	shift := p.linesBefore
	if p.list != "" {
		text = p.list + ":\n" + text
		shift--
	}
	if len(text) > maxPieceBytes {
		return nil
	}
	var document, another yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil {
		return nil
	}
	if err := decoder.Decode(&another); !errors.Is(err, io.EOF) {
		return nil
	}
	root := document.Content[0]
	shiftLines(root, shift)
	return root
}

// continues reports whether the previous piece ended in the list that this one starts in.
func (p *piece) continues(previous *yaml.Node) bool {
	if previous.Kind != yaml.MappingNode || len(previous.Content) < 2 {
		return false
	}
	key := previous.Content[len(previous.Content)-2]
	value := previous.Content[len(previous.Content)-1]
	isBlockList := value.Kind == yaml.SequenceNode && value.Style == 0
	return key.Value == p.list && isBlockList && value.Column == p.indent+1
}

func shiftLines(node *yaml.Node, by int) {
	node.Line += by
	for _, inner := range node.Content {
		shiftLines(inner, by)
	}
}
