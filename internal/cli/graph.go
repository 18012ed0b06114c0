package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/reports"
	"github.com/featreg/featreg/internal/terminal"
)

type graphCommands struct {
	Load graphLoadCommand `cmd:"" help:"Stream interaction counts from Parquet files into Dgraph."`
}

type graphLoadCommand struct {
	Files []string `arg:"" name:"file" help:"Parquet files with the columns user_id, target_id and interaction_count."`

	DgraphURL        string `name:"dgraph-url" required:"" placeholder:"URL" help:"The HTTP address of a Dgraph Alpha."`
	DgraphToken      string `placeholder:"JWT" help:"An access token, for a cluster with ACLs."`
	DgraphAdminToken string `placeholder:"SECRET" help:"The token that guards the schema, if predicates must be added."`
	BatchSize        int    `default:"1000" help:"Records in one transaction."`
	Parallel         int    `default:"4" help:"Transactions under way at once."`
	queueFlags
}

func (c *graphLoadCommand) Run(ctx context.Context, con *console) error {
	config := dgraph.Config{URL: c.DgraphURL, AccessToken: c.DgraphToken, AdminToken: c.DgraphAdminToken}
	alpha, err := dgraph.New(config)
	if err != nil {
		return fmt.Errorf("--dgraph-url: %w", err)
	}
	defer alpha.Close()
	options := loader.Options{Dgraph: alpha, BatchSize: c.BatchSize, Parallel: c.Parallel}
	if c.RabbitURL != "" {
		publisher, err := reports.NewPublisher(c.queue())
		if err != nil {
			return err
		}
		defer publisher.Close()
		options.Report = publisher.Publish
	}
	load, err := loader.New(c.Files, options)
	if err != nil {
		return err
	}

	start := time.Now()
	done := terminal.ProgressOf(con.err, func() string {
		p := load.Progress()
		return fmt.Sprintf("Loading: %d of %d records (%d%%)", p.Records, p.Total, 100*p.Records/max(p.Total, 1))
	})
	err = load.Run(ctx)
	done()
	p := load.Progress()
	if err != nil {
		return fmt.Errorf("%w\n%d of %d records are loaded; it is safe to run the load again", err, p.Records, p.Total)
	}
	took := time.Since(start).Round(time.Millisecond)
	_, err = fmt.Fprintf(con.out, "Loaded %d records in %v (batches: %d, retries: %d).\n",
		p.Records, took, p.Batches, p.Retries)
	return err
}
