package loader

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/models"
)

// maxValueBytes limits a product's name and category.
const maxValueBytes = 64 << 10

// node is a user or a product.
type node struct {
	id      string
	product bool
}

// edge is what makes two rows the same fact.
type edge struct {
	user, target node
	purchase     bool
}

const (
	interactsWith = "interacts_with"
	purchased     = "purchased"
)

func (e edge) predicate() string {
	if e.purchase {
		return purchased
	}
	return interactsWith
}

// value is a user's risk score, or a product's name or category. Its column's name is also its predicate.
type value struct {
	node   node
	column column
	text   string
}

func (row *cells) node(c column, product bool) (node, error) {
	if err := dataset.CheckID(row[c]); err != nil {
		return node{}, fmt.Errorf("%s %w", c, err)
	}
	return node{id: row[c], product: product}, nil
}

func (row *cells) edge(action meaning) (edge, error) {
	user, err := row.node(colUser, false)
	if err != nil {
		return edge{}, err
	}
	toProduct, err := targetIsProduct(strings.ToLower(strings.TrimSpace(row[colTargetType])), action)
	if err != nil {
		return edge{}, err
	}
	target, err := row.node(colTarget, toProduct)
	if err != nil {
		return edge{}, err
	}
	return edge{user: user, target: target, purchase: action == purchase}, nil
}

func targetIsProduct(targetType string, action meaning) (bool, error) {
	switch {
	case targetType == "":
		return action != interaction, nil
	case targetType == "product":
		return true, nil
	case targetType == "user" && action != purchase:
		return false, nil
	default:
		return false, fmt.Errorf("%s is %.60q, but must be user or product, and product for a purchase",
			colTargetType, targetType)
	}
}

func (row *cells) count() (int64, error) {
	text := strings.TrimSpace(row[colCount])
	if text == "" {
		return 0, fmt.Errorf("%s is empty", colCount)
	}
	// "3.0" is how pandas spells 3, but "3.000" is three thousand in much of the world.
	count, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	if err != nil || count < 0 || count > models.MaxCount {
		return 0, fmt.Errorf("%s is %.60s, which is no count", colCount, text)
	}
	return count, nil
}

// valueText returns a value in its one spelling, or "" if the row has none.
func (row *cells) valueText(c column) (string, error) {
	text := row[c]
	if c == colRisk {
		return riskText(strings.TrimSpace(text))
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s is not UTF-8 text", c)
	}
	if len(text) > maxValueBytes {
		return "", fmt.Errorf("%s has %d bytes, and the limit is %d", c, len(text), maxValueBytes)
	}
	return text, nil
}

func riskText(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	score, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return "", fmt.Errorf("%s is %.60s; it must be a number, or null if there is none", colRisk, text)
	}
	return strconv.FormatFloat(score, 'g', -1, 64), nil
}
