package cli

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/featreg/featreg/models"
)

// assumptionFlags are the numbers that differ between sites.
type assumptionFlags struct {
	LocalFill      int64 `default:"${local_fill}" group:"Your site's numbers:" help:"The register_type of LOCAL_FILL."`
	CompressNone   int64 `default:"${compress_none}" group:"Your site's numbers:" help:"The compressId of an uncompressed value."`
	CompressGzip   int64 `default:"${compress_gzip}" group:"Your site's numbers:" help:"The compressId of gzip."`
	CompressSnappy int64 `default:"${compress_snappy}" group:"Your site's numbers:" help:"The compressId of snappy."`
}

func assumptionDefaults() kong.Vars {
	defaults := models.DefaultAssumptions()
	return kong.Vars{
		"local_fill":      number(defaults.LocalFill),
		"compress_none":   number(defaults.CompressNone),
		"compress_gzip":   number(defaults.CompressGzip),
		"compress_snappy": number(defaults.CompressSnappy),
	}
}

func (f assumptionFlags) assumptions() (models.Assumptions, error) {
	if f.LocalFill == models.TribeFeature {
		return models.Assumptions{}, fmt.Errorf("--local-fill cannot be %d, which is TRIBE_FEATURE", f.LocalFill)
	}
	if f.CompressNone == f.CompressGzip || f.CompressNone == f.CompressSnappy || f.CompressGzip == f.CompressSnappy {
		const flags = "--compress-none, --compress-gzip and --compress-snappy"
		return models.Assumptions{}, errors.New(flags + " must be three different numbers")
	}
	return models.Assumptions(f), nil
}
