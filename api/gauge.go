package api

import "github.com/featreg/featreg/models"

// What a JSON body grows into when it is decoded and planned, as measured at the peak of opening a change.
const (
	textCopies     = 3   // decoded, in the items, and encoded for the database
	separatorBytes = 32  // a colon or a comma: half a member of an object, or an element of a list
	bracketBytes   = 128 // an object or a list
	entryBytes     = 400 // what planning adds for an entry of a list such as ops
	countsBytes    = 64  // an entry of a router's report, which is only decoded and summed up
)

// gauge sizes up a JSON body as it arrives. It refuses a million empty operations, or one with a million keys,
// before the rest is read, and estimates the memory that the others will need.
//
// It only follows quotes and brackets, and leaves faults to the decoder. jsontext would hold a whole string
// for as long as its sender stalls; this holds nothing.
type gauge struct {
	depth             int
	inString, escaped bool

	// field is the name of the body's field that is being read, up to [maxPathChars].
	field   []byte
	inValue bool // past the colon after that name
	entries int  // the commas so far in that field's list
	// partBytes counts from the start of the current field, or of its current entry.
	partBytes int

	bytes, structure, allEntries int64
}

// listDepth is that of the entries in a field of the body, such as ops.
const listDepth = 2

// memory estimates what the body needs if it is planned as a change.
func (g *gauge) memory() int64 { return textCopies*g.bytes + g.structure + entryBytes*g.allEntries }

// reportMemory estimates what the body needs if it is a router's report.
func (g *gauge) reportMemory() int64 { return textCopies*g.bytes + countsBytes*g.allEntries }

func (g *gauge) Write(data []byte) (int, error) {
	g.bytes += int64(len(data))
	for _, c := range data {
		if g.inString {
			g.readString(c)
		} else {
			g.readStructure(c)
		}
		g.partBytes++
		if g.partBytes > maxPartBytes {
			return 0, models.Refuse(models.TooLarge, "one operation or field can have up to %s bytes", maxPartBytes)
		}
		if g.entries >= models.MaxOps {
			return 0, models.Refuse(models.TooLarge, "%s can have up to %s entries", string(g.field), models.MaxOps)
		}
	}
	return len(data), nil
}

func (g *gauge) readString(c byte) {
	switch {
	case g.escaped:
		g.escaped = false
	case c == '\\':
		g.escaped = true
	case c == '"':
		g.inString = false
	case !g.inValue && len(g.field) < maxPathChars:
		g.field = append(g.field, c)
	}
}

func (g *gauge) readStructure(c byte) {
	switch c {
	case '"':
		g.inString = true
	case '{', '[':
		g.depth++
		g.structure += bracketBytes
	case '}', ']':
		g.depth--
	case ':':
		g.inValue = true
		g.structure += separatorBytes
	case ',':
		g.structure += separatorBytes
		g.nextPart()
	}
}

// nextPart follows a comma.
func (g *gauge) nextPart() {
	switch {
	case g.depth < listDepth:
		g.field = g.field[:0]
		g.inValue = false
		g.entries = 0
		g.partBytes = 0
	case g.depth == listDepth:
		g.entries++
		g.partBytes = 0
		g.allEntries++
	}
}
