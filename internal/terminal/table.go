package terminal

import (
	"io"
	"strings"
)

// maxCellWidth keeps one long description from pushing the other columns off the screen.
const maxCellWidth = 60

// Table writes rows, the first being the header, in aligned columns.
// text/tabwriter would count a Chinese character as one column.
func Table(out io.Writer, rows [][]string) error {
	widths := make([]int, len(rows[0]))
	cells := make([][]string, len(rows))
	for i, row := range rows {
		for column, text := range row {
			cell := shorten(Safe(text), maxCellWidth)
			cells[i] = append(cells[i], cell)
			widths[column] = max(widths[column], Width(cell))
		}
	}
	var text strings.Builder
	for _, row := range cells {
		for column := range row {
			row[column] = Pad(row[column], widths[column])
		}
		text.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}
