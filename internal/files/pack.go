package files

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/featreg/featreg/models"
)

// MaxPackedBytes bounds what [Pack] makes of files that are within the limits.
const MaxPackedBytes = MaxBytes * 3 / 2

// Pack turns files into text that a form can carry. So a plan's page holds the very files
// that were planned, and any replica can open the change from them.
func Pack(files []models.File) string {
	var packed strings.Builder // writing to it cannot fail
	text := base64.NewEncoder(base64.RawURLEncoding, &packed)
	compressed, _ := gzip.NewWriterLevel(text, gzip.BestSpeed)
	archive := tar.NewWriter(compressed)
	for _, file := range files {
		_ = archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: file.Name, Size: int64(len(file.Data))})
		_, _ = archive.Write(file.Data)
	}
	_ = archive.Close()
	_ = compressed.Close()
	_ = text.Close()
	return packed.String()
}

// Unpack is the inverse of [Pack].
func Unpack(packed string) ([]models.File, error) {
	damaged := models.Refuse(models.Invalid, "the form's files are damaged; choose them again")
	compressed, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	if err != nil {
		return nil, damaged
	}
	var files []models.File
	var size int64
	archive := tar.NewReader(io.LimitReader(compressed, MaxPackedBytes))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, damaged
		}
		size += min(header.Size, MaxBytes+1) // so that a made-up size cannot overflow the sum
		if err := CheckSize(len(files)+1, size); err != nil {
			return nil, err
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, damaged
		}
		files = append(files, models.File{Name: header.Name, Data: data})
	}
}
