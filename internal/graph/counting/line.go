package counting

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
	"github.com/featreg/featreg/models"
)

// keySeparator is a control character, so no id holds it.
const keySeparator = '\x1f'

// event is what a line says.
type event struct {
	day dataset.Day
	// key is the user, the action, the target and its type, with [keySeparator] between them.
	key   []byte
	count int64
}

// dayShift puts the day into the top 16 bits of a rank.
const dayShift = 48

// rank orders events by day, and keeps those of one user together.
func (e *event) rank() uint64 {
	const hashBits = dayShift / 2
	user, _ := cutByte(e.key, keySeparator)
	ofUser := xxhash.Sum64(user) >> (64 - hashBits)
	ofKey := xxhash.Sum64(e.key) >> (64 - hashBits)
	return uint64(e.day)<<dayShift | ofUser<<hashBits | ofKey
}

func spanOf(day dataset.Day) tally.Span {
	first := uint64(day) << dayShift
	return tally.Span{First: first, Last: first + 1<<dayShift - 1}
}

// lineReader reads lines on one goroutine.
type lineReader struct {
	clock  clock
	fields [][]byte
}

func newLineReader(options Options) *lineReader { return &lineReader{clock: newClock(options)} }

func (r *lineReader) isGood(l *layout, line []byte) bool { return r.read(l, line, &event{}) == nil }

// read fills in an event, and uses its key's memory again.
func (r *lineReader) read(l *layout, line []byte, e *event) error {
	if l.partial {
		return readPartial(line, e)
	}
	var err error
	r.fields, err = appendFields(r.fields[:0], line, l.separator)
	if err != nil {
		return err
	}
	for len(r.fields) > l.width && len(r.fields[len(r.fields)-1]) == 0 {
		r.fields = r.fields[:len(r.fields)-1]
	}
	if len(r.fields) != l.width {
		return fmt.Errorf("it has %d fields, not %d", len(r.fields), l.width)
	}
	timestamp := r.fields[l.places[colTime]]
	e.day, err = r.clock.dayOf(timestamp)
	if err != nil {
		return fmt.Errorf("timestamp %.40q %w", timestamp, err)
	}
	e.count = 1
	e.key = e.key[:0]
	for column := colUser; column <= colTarget; column++ {
		field := r.fields[l.places[column]]
		if err := checkField(field); err != nil {
			return fmt.Errorf("%s %w", columnNames[column], err)
		}
		e.key = append(e.key, field...)
		e.key = append(e.key, keySeparator)
	}
	if place := l.places[colTargetType]; place >= 0 {
		return e.addTargetType(r.fields[place])
	}
	return nil
}

func (e *event) addTargetType(field []byte) error {
	switch name := bytes.ToLower(field); string(name) {
	case "user", "product":
		e.key = append(e.key, name...)
	case "", hiveNull:
	default:
		return fmt.Errorf("targetType is %.40q, but must be user or product", field)
	}
	return nil
}

const hiveNull = `\N`

func checkField(field []byte) error {
	if string(field) == hiveNull {
		return errors.New("is null")
	}
	// Spark puts this character in place of bytes that are not UTF-8, which would make different ids one.
	if bytes.IndexByte(field, "\uFFFD"[0]) >= 0 && bytes.Contains(field, []byte("\uFFFD")) {
		return errors.New("is not UTF-8 text")
	}
	return dataset.CheckID(field)
}

// appendFields splits a line as CSV does, without the blanks around each field. encoding/csv would let one
// stray quote swallow the lines after it, and takes several times as long.
func appendFields(fields [][]byte, line []byte, separator byte) ([][]byte, error) {
	for {
		field, rest := cutByte(line, separator)
		field = trimBlanks(field)
		if len(field) > 0 && field[0] == '"' {
			var err error
			field, rest, err = cutQuoted(line, separator)
			if err != nil {
				return fields, err
			}
		}
		fields = append(fields, field)
		if rest == nil {
			return fields, nil
		}
		line = rest
	}
}

func trimBlanks(field []byte) []byte {
	if len(field) > 0 && field[0] > ' ' && field[len(field)-1] > ' ' {
		return field
	}
	return bytes.Trim(field, " \t\r")
}

// cutQuoted reads a field in quotes, in which two quotes stand for one.
func cutQuoted(line []byte, separator byte) (field, rest []byte, err error) {
	_, inside := cutByte(line, '"')
	end := 0
	hasQuotes := false
	for {
		at := bytes.IndexByte(inside[end:], '"')
		if at < 0 {
			return nil, nil, errors.New("a quote is not closed")
		}
		end += at
		if !bytes.HasPrefix(inside[end:], []byte(`""`)) {
			break
		}
		end += len(`""`)
		hasQuotes = true
	}
	field = inside[:end]
	if hasQuotes {
		field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
	}
	stray, rest := cutByte(inside[end+1:], separator)
	if len(trimBlanks(stray)) > 0 {
		return nil, nil, errors.New("text follows a closing quote")
	}
	return field, rest, nil
}

// appendPartial writes a partial count: the day and the key, a tab, and the count. Hadoop and Spark
// shuffle by what comes before the tab.
func appendPartial(text []byte, date string, key []byte, count int64) []byte {
	text = append(text, date...)
	text = append(text, keySeparator)
	text = append(text, key...)
	text = append(text, '\t')
	text = strconv.AppendInt(text, count, 10)
	return append(text, '\n')
}

var errNotPartial = errors.New("it is not a line that `featreg graph map` or `featreg graph reduce` wrote")

func readPartial(line []byte, e *event) error {
	const separatorsInKey = colTargetType - colUser
	date, rest := cutByte(line, keySeparator)
	key, digits := cutByte(rest, '\t')
	count, err := strconv.ParseInt(string(trimBlanks(digits)), 10, 64)
	if err != nil || count < 1 || count > models.MaxCount {
		return errNotPartial
	}
	e.day, err = dataset.ParseDay(string(date))
	if err != nil || bytes.Count(key, []byte{keySeparator}) != separatorsInKey {
		return errNotPartial
	}
	e.key = append(e.key[:0], key...)
	e.count = count
	return nil
}
