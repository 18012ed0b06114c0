package files

import (
	"mime"
	"path"
	"strings"

	"github.com/featreg/featreg/models"
)

// FormatOf returns the format that a file's extension names.
func FormatOf(name string) (models.Format, bool) {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "yaml", "yml":
		return models.YAML, true
	case "csv", "tsv":
		return models.CSV, true
	case "json", "xlsx":
		return models.Format(extension), true
	}
	return "", false
}

// MediaType returns the Content-Type of a format.
func MediaType(format models.Format) string {
	return map[models.Format]string{
		models.YAML:     "application/yaml",
		models.JSONFile: "application/json",
		models.CSV:      "text/csv; charset=utf-8",
		models.XLSX:     "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	}[format]
}

// DownloadHeaders returns the Content-Type and Content-Disposition of an exported file.
func DownloadHeaders(name string) (mediaType, disposition string) {
	format, _ := FormatOf(name)
	return MediaType(format), mime.FormatMediaType("attachment", map[string]string{"filename": name})
}
