package files_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func largeCatalog(features int) files.Published {
	const (
		feature      = `{"feature_id":%d,"source_id":12,"feature_config":{"field":"f%[1]d"},"name":"feature_%[1]d"}`
		registration = `{"register_id":%d,"feature_id":%[1]d,"register_type":0,"key_type":1,
			"key_prefix":"u_","key_suffix":"","map_func":"double","register_config":{}}`
	)
	var items []*models.Item
	for id := range features {
		items = append(items, item(models.Feature, fmt.Sprintf(feature, id)))
		items = append(items, item(models.Registration, fmt.Sprintf(registration, id)))
	}
	return catalogOf(items...)
}

// BenchmarkFormats reads and writes features, each with a registration.
func BenchmarkFormats(b *testing.B) {
	for _, features := range []int{10_000, 100_000} {
		for _, format := range models.Formats() {
			options := models.ExportOptions{Format: format}
			b.Run(fmt.Sprintf("read/%s/%d", format, features), func(b *testing.B) {
				exported := write(b, largeCatalog(features), options)
				b.ReportAllocs()
				for b.Loop() {
					imported := read(b, catalogOf(), plain, exported)
					assert.True(b, len(imported.Ops) == 2*features, "%s", findings(imported))
				}
			})
			b.Run(fmt.Sprintf("write/%s/%d", format, features), func(b *testing.B) {
				catalog := largeCatalog(features)
				for b.Loop() {
					write(b, catalog, options)
				}
			})
		}
	}
}

// BenchmarkMatching reads rows whose features and registrations are all published.
func BenchmarkMatching(b *testing.B) {
	const header = "feature_id,name,source_id,field,key_type,prefix,map_func"
	const foreign = ",# exported from registry=test revision=1"
	for _, features := range []int{10_000, 100_000} {
		catalog := largeCatalog(features)
		for _, c := range []struct{ name, header, row string }{
			{name: "id", header: header, row: "%[1]d,feature_%[1]d,12,f%[1]d,uid,u_,double\n"},
			{name: "name", header: header, row: ",feature_%[1]d,12,f%[1]d,uid,u_,double\n"},
			{name: "content", header: header, row: ",,12,f%[1]d,uid,u_,double\n"},
			{name: "foreign", header: header + foreign, row: "9%[1]d,feature_%[1]d,12,f%[1]d,uid,u_,double\n"},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.name, features), func(b *testing.B) {
				text := []byte(c.header + "\n")
				for id := range features {
					text = fmt.Appendf(text, c.row, id)
				}
				sheet := models.File{Name: "a.csv", Data: text}
				read(b, catalog, plain, sheet) // builds the catalog's index by name
				b.ReportAllocs()
				for b.Loop() {
					imported := read(b, catalog, plain, sheet)
					assert.True(b, len(imported.Ops) == 2*features, "%s", findings(imported))
				}
			})
		}
	}
}
