package files

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/featreg/featreg/models"
)

const exportBufferBytes = 32 << 10

// export holds the state of one export.
type export struct {
	catalog  Published
	options  models.ExportOptions
	kinds    []models.Kind
	note     *exportNote // nil for a template
	labeller *labeller
}

// Write exports a catalog's items, with secrets masked, and returns the file's name. The same items always
// give the same bytes. It streams them, except to xlsx.
//
// It ignores the options' Revision and Query: the caller applies those, by its choice of catalog.
func Write(out io.Writer, catalog Published, options models.ExportOptions) (name string, err error) {
	x, err := newExport(catalog, options)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(out, exportBufferBytes)
	if err := x.write(buffered); err != nil {
		return "", err
	}
	if err := buffered.Flush(); err != nil {
		return "", fmt.Errorf("finish %s: %w", x.name(), err)
	}
	return x.name(), nil
}

func (x *export) write(out *bufio.Writer) error {
	switch x.options.Format {
	case models.YAML:
		return x.writeYAML(out)
	case models.JSONFile:
		return x.writeJSON(out)
	case models.CSV:
		return x.writeCSV(out)
	case models.XLSX:
		return x.writeXLSX(out)
	}
	unknown := clip(string(x.options.Format))
	return models.RefuseField("format", "%q is not a format; use yaml, json, csv or xlsx", unknown)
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

func newExport(catalog Published, options models.ExportOptions) (*export, error) {
	scope, err := cleanScope(options.Scope)
	if err != nil {
		return nil, err
	}
	options.Scope = scope
	if options.Template && options.Kind == "" {
		options.Sheet = true
	}
	options.Format, err = exportFormat(options)
	if err != nil {
		return nil, err
	}
	kinds, err := exportKinds(catalog, options.Kind)
	if err != nil {
		return nil, err
	}
	x := &export{catalog: catalog, options: options, kinds: kinds, labeller: newLabeller(catalog)}
	if !options.Template {
		stamp, err := catalog.shortStampAt(catalog.Revision)
		if err != nil {
			return nil, err
		}
		x.note = &exportNote{
			Registry: catalog.Registry,
			Revision: catalog.Revision,
			Stamp:    stamp,
			Scope:    scope,
			Partial:  options.Sheet || catalog.Partial,
		}
	}
	return x, nil
}

// exportFormat returns the format that the options name, or else the default for them.
func exportFormat(options models.ExportOptions) (models.Format, error) {
	needsTable := options.Sheet || options.Template
	switch {
	case options.Format == "" && needsTable:
		return models.XLSX, nil
	case options.Format == "":
		return models.YAML, nil
	case needsTable && (options.Format == models.YAML || options.Format == models.JSONFile):
		return "", models.RefuseField("format",
			"a template, or a sheet with one row a feature, is written as csv or xlsx")
	}
	return options.Format, nil
}

// exportKinds leaves feature sets out of the exports of a site that has none.
func exportKinds(catalog Published, chosen models.Kind) ([]models.Kind, error) {
	if chosen == "" {
		for range catalog.All(models.FeatureSet) {
			all := models.AllKinds()
			return all[:], nil
		}
		withTables := models.Kinds()
		return withTables[:], nil
	}
	if !chosen.Valid() {
		return nil, models.RefuseField("kind",
			"%q is not datasource, feature, registration or featureset", clip(string(chosen)))
	}
	return []models.Kind{chosen}, nil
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
	return fmt.Sprintf("%s-r%d.%s", name, x.catalog.Revision, x.options.Format)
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
	return withoutRepeats(fields)
}

func withoutRepeats(names []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// objects yields a kind's items as documents hold them. The slice is reused.
func (x *export) objects(kind models.Kind) iter.Seq[models.Object] {
	fields := x.fieldsOf(kind)
	hasRefersTo := x.hasRefersTo()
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
			if hasRefersTo {
				object = object.With(refersToField, x.refersTo(item))
			}
			if !yield(object) {
				return
			}
		}
	}
}
