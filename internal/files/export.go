package files

import (
	"bufio"
	"io"
	"iter"
	"slices"

	"github.com/featreg/featreg/models"
)

const exportBufferBytes = 32 << 10

// export holds the state of one export.
type export struct {
	catalog Catalog
	options models.ExportOptions
	kinds   []models.Kind
	stamp   *stamp // nil for a template
}

// Write exports a catalog's items, with secrets masked, and returns the file's name. It holds one item at a
// time, but for xlsx. The same items always give the same text. The caller applies the options' Revision and
// Query, by its choice of catalog.
func Write(out io.Writer, catalog Catalog, options models.ExportOptions) (name string, err error) {
	x, err := newExport(catalog, options)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(out, exportBufferBytes)
	switch x.options.Format {
	case models.YAML:
		err = x.writeYAML(buffered)
	case models.JSONFile:
		err = x.writeJSON(buffered)
	case models.CSV:
		err = x.writeCSV(buffered)
	case models.XLSX:
		err = x.writeXLSX(buffered)
	default:
		err = models.RefuseField("format", "%q is not a format; use yaml, json, csv or xlsx", clip(string(options.Format)))
	}
	if err != nil {
		return "", err
	}
	return x.name(), buffered.Flush()
}

// WriteMemory estimates the most memory that [Write] holds for a number of items.
func WriteMemory(items int, options models.ExportOptions) int64 {
	const (
		listedBytes   = 32  // an item's place in a search's results, or under its feature in a sheet
		workbookBytes = 600 // its part of the sheets and of the zip file, which excelize holds whole
	)
	switch {
	case options.Template:
		return 0
	case options.Format == models.XLSX, options.Format == "" && options.Sheet:
		return int64(items) * workbookBytes
	}
	return int64(items) * listedBytes
}

func newExport(catalog Catalog, options models.ExportOptions) (*export, error) {
	kinds := models.Kinds()
	options.Sheet = options.Sheet || options.Template && options.Kind == ""
	x := &export{catalog: catalog, options: options, kinds: kinds[:]}
	var err error
	if x.options.Scope, err = cleanScope(options.Scope); err != nil {
		return nil, err
	}
	tabular := options.Sheet || options.Template
	if options.Format == "" {
		x.options.Format = map[bool]models.Format{false: models.YAML, true: models.XLSX}[tabular]
	}
	switch {
	case tabular && (options.Format == models.YAML || options.Format == models.JSONFile):
		return nil, models.RefuseField("format", "a template, or a sheet with one row a feature, is written as csv or xlsx")
	case options.Kind.Valid():
		x.kinds = []models.Kind{options.Kind}
	case options.Kind != "":
		return nil, models.RefuseField("kind", "%q is not datasource, feature or registration", clip(string(options.Kind)))
	}
	if !options.Template {
		x.stamp = &stamp{catalog.Registry, catalog.Revision, x.options.Scope, options.Sheet || catalog.Partial}
	}
	return x, nil
}

func (x *export) name() string {
	name := "featreg"
	if len(x.kinds) == 1 {
		name = x.kinds[0].Spec().Plural
	}
	if x.options.Sheet {
		name = "feature-sheet"
	}
	if x.options.Template {
		return name + "-template." + string(x.options.Format)
	}
	return name + "-r" + string(models.Integer(x.catalog.Revision)) + "." + string(x.options.Format)
}

// items yields the exported items of a kind, masked.
func (x *export) items(kind models.Kind) iter.Seq[*models.Item] {
	return func(yield func(*models.Item) bool) {
		if x.options.Template {
			return
		}
		for item := range x.catalog.All(kind) {
			if x.options.Holds(item) && !yield(item.Masked()) {
				return
			}
		}
	}
}

// fieldsOf lists what an export holds of a kind: the id and name, what routers
// read, the site's own columns, and then the other metadata.
func (x *export) fieldsOf(kind models.Kind) []string {
	spec := kind.Spec()
	fields := slices.Concat([]string{spec.Key, models.FieldName}, spec.Columns)
	fields = append(fields, x.catalog.Schema.Table(kind).Fields()...)
	return unique(fields)
}

func unique(names []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// objects yields a kind's items as documents hold them.
func (x *export) objects(kind models.Kind) iter.Seq[models.Object] {
	fields := x.fieldsOf(kind)
	return func(yield func(models.Object) bool) {
		object := make(models.Object, 0, len(fields))
		for item := range x.items(kind) {
			object = object[:0]
			for _, name := range fields {
				// An old revision lacks the columns that were added since.
				if value := item.Field(name); value != "" {
					object = append(object, models.Member{Key: name, Value: value})
				}
			}
			if !yield(object) {
				return
			}
		}
	}
}
