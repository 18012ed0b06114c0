package files

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/featreg/featreg/models"
)

// writeJSON checks only some of its writes, as writeYAML does, because a bufio.Writer keeps its first error.
func (x *export) writeJSON(out *bufio.Writer) error {
	fmt.Fprintf(out, "{\n  %s: ", models.Quote(noteKey))
	if err := writeIndented(out, x.note.object(), "  "); err != nil {
		return fmt.Errorf("write the export's note: %w", err)
	}
	for _, kind := range x.kinds {
		fmt.Fprintf(out, ",\n  %s: ", models.Quote(kind.Spec().Plural))
		if err := x.writeJSONList(out, kind); err != nil {
			return fmt.Errorf("write the %s: %w", kind.Spec().Plural, err)
		}
	}
	fmt.Fprint(out, "\n}\n")
	return nil
}

func (x *export) writeJSONList(out *bufio.Writer, kind models.Kind) error {
	const margin = "    "
	fmt.Fprint(out, "[")
	empty := true
	for object := range x.objects(kind) {
		if !empty {
			fmt.Fprint(out, ",")
		}
		fmt.Fprint(out, "\n"+margin)
		if err := writeIndented(out, object, margin); err != nil {
			return err
		}
		empty = false
	}
	if !empty {
		fmt.Fprint(out, "\n  ")
	}
	fmt.Fprint(out, "]")
	return nil
}

// writeIndented starts where out ends, and puts a margin before each further line.
func writeIndented(out *bufio.Writer, object models.Object, margin string) error {
	indented := bytes.NewBuffer(out.AvailableBuffer())
	if err := json.Indent(indented, []byte(object.JSON()), margin, "  "); err != nil {
		return fmt.Errorf("indent an item: %w", err)
	}
	_, err := out.Write(indented.Bytes())
	return err
}
