package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
)

type exportCommand struct {
	Format   models.Format `enum:",yaml,json,csv,xlsx" default:"" placeholder:"FORMAT" help:"yaml, json, csv or xlsx. The default goes by --output, or is yaml."`
	Output   string        `short:"o" placeholder:"FILE" predictor:"file" help:"Write to a file, and not to standard output."`
	Kind     models.Kind   `enum:",datasource,feature,registration,featureset" default:"" placeholder:"KIND" help:"Only datasource, feature, registration or featureset items."`
	Search   string        `placeholder:"WORDS" help:"Only what this search finds."`
	Sheet    bool          `help:"One row a feature, with its registration beside it."`
	Template bool          `help:"Only the header of a sheet, to fill in."`
	filterFlags
	serverFlags
}

func (c *exportCommand) Run(ctx context.Context, r *remote) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	if format == models.XLSX && c.Output == "" && terminal.IsTerminal(r.con.out) {
		return errors.New("xlsx cannot be shown on a terminal; name a file with --output")
	}
	done := r.progress("Exporting")
	file, err := c.download(ctx, r, format)
	done()
	if err != nil {
		return err
	}
	if c.Output != "" {
		return os.WriteFile(c.Output, file.Data, 0o666)
	}
	return r.con.writeData(file.Data)
}

func (c *exportCommand) download(ctx context.Context, r *remote, format models.Format) (models.File, error) {
	query := c.query(c.Search)
	query.Kind = c.Kind
	switch {
	case c.Template:
		return r.Export(ctx, models.ExportOptions{Format: format, Kind: c.Kind, Sheet: c.Sheet, Template: true})
	case c.Sheet:
		return r.ExportSheet(ctx, query, format)
	}
	return r.ExportList(ctx, query, format)
}

func (c *exportCommand) format() (models.Format, error) {
	named, known := files.FormatOf(c.Output)
	switch {
	case known && c.Format != "" && c.Format != named:
		return "", fmt.Errorf("%s would be read as %s, but --format is %s", c.Output, named, c.Format)
	case known:
		return named, nil
	case c.Format != "":
		return c.Format, nil
	case c.Sheet || c.Template:
		return models.CSV, nil
	}
	return models.YAML, nil
}
