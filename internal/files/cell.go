package files

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

// row is a table's row, without its blank cells.
type row struct {
	number int
	cells  []cell
}

func (r row) isEmpty() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return !c.isBlank() })
}

// lastColumn is that of the row's last cell, or -1 if it has none.
func (r row) lastColumn() int {
	if len(r.cells) == 0 {
		return -1
	}
	return r.cells[len(r.cells)-1].column
}

// cell is a cell of CSV, which is always text, or of xlsx.
type cell struct {
	column int
	text   string
	typ    cellType
}

type cellType uint8

const (
	cellText      cellType = iota
	cellNumber             // which a spreadsheet keeps to 15 digits
	cellDecorated          // a number that is shown with separators, further zeros or a unit
	cellDisguised          // its format shows another value than it holds
	cellDate               // its text is in time.DateTime's layout
	cellFailure            // #N/A and the like, or a formula that was never calculated
)

func (c cell) isBlank() bool { return strings.TrimSpace(c.text) == "" }

const (
	nullCell = "NULL"
	// binaryLead starts a value that is not text; see [models.Item.Field].
	binaryLead = `{"base64":`
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15
)

func isNullCell(text string) bool { return strings.EqualFold(text, nullCell) || text == `\N` }

// isFailure recognises a failed formula in CSV, where cells have no types.
func isFailure(text string) bool {
	return slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}, text)
}

// fromCell reads a cell. It returns "" for a blank one.
func (t *target) fromCell(c cell) (models.JSON, models.Message) {
	text := strings.TrimSpace(c.text)
	switch {
	case c.typ == cellFailure, isFailure(text):
		return "", models.Say("%s is %s, a formula without a result; type the value, or recalculate and save",
			t.label(), clip(text))
	case c.typ == cellDate:
		return t.fromDate(text)
	case t.isRounded(c.typ, text):
		return "", t.lostDigits(text)
	case c.typ == cellDisguised, c.typ == cellDecorated && !t.isNumeric():
		return "", models.Say(
			"%s holds %s, but has a number format that shows something else; format the column as text and type it again",
			t.label(), clip(text))
	case t.isRead && !t.isNumeric() && t.shape != shapeMembers && isWholeAsFloat(text):
		digits, _, _ := strings.Cut(text, ".")
		return "", models.Say(
			"%s is %s, which may stand for %s, as pandas writes it in a column with blanks; write that, or put quotes around it inside the cell",
			t.label(), clip(text), clip(digits))
	case isNullCell(text):
		return "null", models.Message{}
	}
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, binaryLead) || t.shape == shapeDocument {
		value, _ := models.ParseJSON(text) // what is not JSON is taken as plain text, below
		switch {
		case value.IsString():
			return t.fromText(value.Text())
		case value.IsObject(), value.IsArray():
			return value, models.Message{}
		}
	}
	switch {
	case t.shape == shapeAffix:
		return t.fromText(c.text) // with its blanks, which the rules warn of
	case text == "":
		return "", models.Message{}
	}
	return t.fromText(text)
}

func (t *target) isNumeric() bool {
	return t.shape == shapeWhole || t.shape == shapeFraction || t.shape == shapeFlag
}

func isWholeAsFloat(text string) bool {
	return strings.HasSuffix(text, ".0") && wholeWithPoint.MatchString(text)
}

// isRounded reports whether a cell holds a long number whose last digits a spreadsheet has dropped.
func (t *target) isRounded(typ cellType, text string) bool {
	if typ == cellNumber || typ == cellDecorated {
		digits := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")
		if len(digits) > exactDigits {
			return true
		}
	}
	if t.shape == shapeFraction || t.shape == shapeWhole {
		return false // for them 1.2E+01 is an ordinary way to write a number
	}
	return strings.Contains(text, "+") && scientific.MatchString(text)
}

func (t *target) fromDate(text string) (models.JSON, models.Message) {
	switch {
	case t.shape != shapeTime:
		return "", models.Say(
			"a spreadsheet has turned %s into the date %s; format the column as text and type it again",
			t.label(), text)
	case t.column.Type == models.ColumnDate:
		text = strings.TrimSuffix(text, " 00:00:00")
	case t.column.Scale > 0:
		text += "." + strings.Repeat("0", t.column.Scale)
	}
	return models.Quote(text), models.Message{}
}

// toCell is the inverse of fromCell.
func (t *target) toCell(value models.JSON) string {
	text := value.Text()
	switch {
	case t.isWrittenBlank(value):
		return ""
	case value.IsNull():
		return nullCell
	case t.shape == shapeTags:
		var tags []string
		for tag := range value.Elements() {
			tags = append(tags, tag.Text())
		}
		text = strings.Join(tags, ", ")
	case value == "true", isShortInteger(text) && t.shape == shapeWhole:
		return text
	case value.IsObject() && strings.HasPrefix(text, binaryLead) && t.shape != shapeDocument:
		return text
	}
	if needsQuotes(text) {
		return quoteCell(text)
	}
	return text
}

// isWrittenBlank reports whether a blank cell stands for the value. In most columns it cannot,
// because NULL and the empty text must stay apart.
func (t *target) isWrittenBlank(value models.JSON) bool {
	if t.column == nil { // metadata or a setting
		return value.Text() == "" || value == "false" || value == "[]"
	}
	return value == "" || (t.shape == shapeAffix && value == `""`)
}

// isShortInteger reports whether a spreadsheet shows and saves a number as it is.
// From twelve digits on it writes 1.23457E+11.
func isShortInteger(text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && len(text) < 12 && strconv.FormatInt(n, 10) == text
}

var (
	// numberLike matches what a spreadsheet may turn into a number, a date or a truth value.
	numberLike = regexp.MustCompile(`^(?i:[\d.($¥][\d\s.,:/%e+()-]*|true|false)$`)
	// hiddenFormula would start a cell of its own where the semicolon is the separator.
	hiddenFormula = regexp.MustCompile(`;[\s"]*[=+\-@]`)
)

// needsQuotes reports whether text would not come back the same from a plain cell, or would run as a formula.
func needsQuotes(text string) bool {
	switch {
	case text == "", text != strings.TrimSpace(text):
		return true
	case isNullCell(text), isFailure(text), strings.HasPrefix(text, binaryLead):
		return true
	case startsFormulaOrQuote(text):
		return true
	case strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && isUnprintable(r) }):
		return true
	case strings.Contains(text, ";") && hiddenFormula.MatchString(text):
		return true
	}
	return !isShortInteger(text) && numberLike.MatchString(text)
}

func startsFormulaOrQuote(text string) bool {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ContainsAny(models.Narrow(text[:size]), `=+-@"'`)
}

// zeroWidthJoiner is invisible, but a part of some emoji.
const zeroWidthJoiner = '\u200d'

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) && r != zeroWidthJoiner }

// quoteCell writes text as a JSON string, which no spreadsheet evaluates or converts.
func quoteCell(text string) string {
	var quoted strings.Builder
	for _, r := range string(models.Quote(text)) {
		if !isUnprintable(r) && r != ';' {
			quoted.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&quoted, `\u%04x`, unit)
		}
	}
	return quoted.String()
}
