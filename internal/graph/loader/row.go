package loader

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/featreg/featreg/models"
)

const (
	maxIDBytes     = 1024
	actionPurchase = "purchase"
)

// edge is what makes two rows the same fact.
type edge struct {
	user, target node
	purchase     bool
}

func (e edge) hasIDsOf(other edge) bool {
	return e.user.id == other.user.id && e.target.id == other.target.id
}

// node is a user or a product.
type node struct {
	id      string
	product bool
}

// row is one record of a file.
type row struct {
	edge
	count int64
	// risk is the user's score as a JSON number, or "".
	risk models.JSON
	// name and category are the product's.
	name, category string
}

// absorb adds a later row of the same edge, with whatever values it has.
func (r *row) absorb(later row) {
	r.count = min(r.count+later.count, models.MaxCount)
	r.risk = cmp.Or(later.risk, r.risk)
	r.name = cmp.Or(later.name, r.name)
	r.category = cmp.Or(later.category, r.category)
}

func (f *file) parse(values parquet.Row) (row, error) {
	var cells [columnCount]string
	for _, value := range values {
		if c, wanted := f.columns[value.Column()]; wanted && !value.IsNull() {
			cells[c] = textOf(value, f.unsigned[c])
		}
	}
	for c := range columnCount {
		if err := c.check(cells[c]); err != nil {
			return row{}, fmt.Errorf("%s %w", c, err)
		}
	}
	count, err := strconv.ParseInt(cells[colCount], 10, 64)
	if err != nil || count < 0 || count > models.MaxCount {
		return row{}, fmt.Errorf("%s is %s, which is no count", colCount, cells[colCount])
	}
	if score, _ := strconv.ParseFloat(cells[colRisk], 64); math.IsNaN(score) || math.IsInf(score, 0) {
		return row{}, fmt.Errorf("%s is %s; leave it null if there is none", colRisk, cells[colRisk])
	}
	purchase := strings.EqualFold(cells[colAction], actionPurchase)
	toProduct, err := targetIsProduct(strings.ToLower(cells[colTargetType]), purchase)
	if err != nil {
		return row{}, err
	}
	return row{
		edge: edge{
			user:     node{id: cells[colUser]},
			target:   node{id: cells[colTarget], product: toProduct},
			purchase: purchase,
		},
		count:    count,
		risk:     models.JSON(cells[colRisk]),
		name:     cells[colName],
		category: cells[colCategory],
	}, nil
}

func targetIsProduct(targetType string, purchase bool) (bool, error) {
	switch {
	case targetType == "":
		return purchase, nil
	case targetType == "product":
		return true, nil
	case targetType == "user" && !purchase:
		return false, nil
	default:
		return false, fmt.Errorf("%s is %q, but must be user or product, and product for a purchase",
			colTargetType, targetType)
	}
}

func textOf(value parquet.Value, unsigned bool) string {
	switch kind := value.Kind(); {
	case kind == parquet.Int32 && unsigned:
		return strconv.FormatUint(uint64(value.Uint32()), 10)
	case kind == parquet.Int64 && unsigned:
		return strconv.FormatUint(value.Uint64(), 10)
	case kind == parquet.Int32:
		return strconv.FormatInt(int64(value.Int32()), 10)
	case kind == parquet.Int64:
		return strconv.FormatInt(value.Int64(), 10)
	case kind == parquet.Float:
		return strconv.FormatFloat(float64(value.Float()), 'g', -1, 32)
	case kind == parquet.Double:
		return strconv.FormatFloat(value.Double(), 'g', -1, 64)
	}
	return string(value.ByteArray())
}

func (c column) check(text string) error {
	switch {
	case c.isRequired() && text == "":
		return errors.New("is empty")
	case !utf8.ValidString(text):
		return errors.New("is not UTF-8 text")
	case c.isID() && (len(text) > maxIDBytes || strings.ContainsFunc(text, unicode.IsControl)):
		return fmt.Errorf("must be up to %d bytes without control characters, not %.60q", maxIDBytes, text)
	case readsAsFunction(text):
		return fmt.Errorf("is %.60q, which Dgraph would take for a function", text)
	}
	return nil
}

// readsAsFunction ignores all blanks, as Dgraph does when it looks for uid( or val( in a mutation's string.
func readsAsFunction(text string) bool {
	if !strings.Contains(text, "(") { // which spares most cells the copy
		return false
	}
	withoutBlanks := strings.Join(strings.Fields(text), "")
	return strings.HasPrefix(withoutBlanks, "uid(") || strings.HasPrefix(withoutBlanks, "val(")
}
