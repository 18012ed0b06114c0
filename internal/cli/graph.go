package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/reports"
	"github.com/featreg/featreg/internal/terminal"
)

type graphCommands struct {
	Count  graphCountCommand  `cmd:"" help:"Turn logs into counts by day, in Parquet."`
	Map    graphMapCommand    `cmd:"" help:"Count a part of a log on standard input, as a mapper of Hadoop or Spark."`
	Reduce graphReduceCommand `cmd:"" help:"Add up mappers' counts on standard input. Give its output to count."`
	Load   graphLoadCommand   `cmd:"" help:"Write counts, risk scores and products from Parquet files into Dgraph."`
}

type graphLoadCommand struct {
	Paths []string `arg:"" name:"file" help:"Parquet files, or folders of them. Counts have the columns user_id, target_id and interaction_count."`

	DryRun bool `help:"Check every row and count the nodes and edges, without calling Dgraph."`
	JSON   bool `help:"Print the result as one JSON document."`

	Days     *int        `group:"Window:" placeholder:"N" help:"Make the graph hold the sums of the last N days, and delete all other edges."`
	Until    dataset.Day `group:"Window:" placeholder:"DATE" help:"The window's last day. It defaults to the newest that has counts, other than a few stray ones."`
	TakeOver bool        `group:"Window:" help:"Do not ask before deleting edges that were loaded without --days."`
	Compare  bool        `group:"Window:" help:"Read all the graph's edges, to undo what other programs have written."`

	Interactions        []string `group:"Actions:" placeholder:"ACTION" help:"Actions that are interactions with a user."`
	ProductInteractions []string `group:"Actions:" placeholder:"ACTION" help:"Actions that are interactions with a product."`
	Purchases           []string `group:"Actions:" placeholder:"ACTION" help:"Actions that are purchases, besides 'purchase'."`
	Ignore              []string `group:"Actions:" placeholder:"ACTION" help:"Actions that are left out."`
	BothDirections      bool     `group:"Actions:" help:"Count an interaction between two users for both of them."`

	DgraphURL        string `name:"dgraph-url" placeholder:"URL" help:"The HTTP address of a Dgraph Alpha."`
	DgraphToken      string `placeholder:"JWT" help:"An access token, for a cluster with ACLs."`
	DgraphAdminToken string `placeholder:"SECRET" help:"The token that guards the schema, if predicates must be added."`
	BatchSize        int    `default:"1000" help:"Edges in one transaction."`
	Parallel         int    `default:"4" help:"Transactions under way at once."`
	queueFlags
}

func (c *graphLoadCommand) Run(ctx context.Context, con *console) error {
	con.json = c.JSON
	options, err := c.options()
	if err != nil {
		return err
	}
	if c.DryRun {
		return c.dryRun(ctx, con, options)
	}
	if c.DgraphURL == "" {
		return errors.New("pass --dgraph-url, or --dry-run to only check the files")
	}
	config := dgraph.Config{URL: c.DgraphURL, AccessToken: c.DgraphToken, AdminToken: c.DgraphAdminToken}
	options.Dgraph, err = dgraph.New(config)
	if err != nil {
		return fmt.Errorf("--dgraph-url: %w", err)
	}
	defer options.Dgraph.Close()
	if c.RabbitURL != "" {
		publisher, err := reports.NewPublisher(c.queue())
		if err != nil {
			return err
		}
		defer publisher.Close()
		options.Report = publisher.Publish
	}
	return c.load(ctx, con, options)
}

func (c *graphLoadCommand) options() (loader.Options, error) {
	options := loader.Options{
		BatchSize: c.BatchSize,
		Parallel:  c.Parallel,
		Actions: loader.Actions{
			Interactions:        c.Interactions,
			ProductInteractions: c.ProductInteractions,
			Purchases:           c.Purchases,
			Ignored:             c.Ignore,
		},
		BothDirections: c.BothDirections,
		Until:          c.Until,
		Compare:        c.Compare,
	}
	if c.Days == nil {
		return options, nil
	}
	if *c.Days < 1 {
		return options, errors.New("--days must be at least 1")
	}
	options.Days = *c.Days
	return options, nil
}

// newLoad says which days the window passes over.
func (c *graphLoadCommand) newLoad(con *console, options loader.Options) (*loader.Load, error) {
	load, err := loader.New(c.Paths, options)
	if err != nil {
		return nil, err
	}
	for _, stray := range load.PassedOver() {
		why := "has not begun"
		if stray.UsualRows > 0 {
			why = fmt.Sprintf("has a row count of %d, against about %d on the days before", stray.Rows, stray.UsualRows)
		}
		fmt.Fprintf(con.err, "%s %s, so the window ends earlier; pass --until to end it there\n", stray.Day, why)
	}
	return load, nil
}

func (c *graphLoadCommand) dryRun(ctx context.Context, con *console, options loader.Options) error {
	load, err := c.newLoad(con, options)
	if err != nil {
		return err
	}
	done := showLoadProgress(con, load)
	contents, err := load.DryRun(ctx)
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		return con.writeJSON(contents)
	}
	_, err = fmt.Fprintf(con.out, "The files%s make %d users, %d products, %d interacts_with and %d purchased edges. "+
		"Nothing was written.\n",
		windowWords(load), contents.Users, contents.Products, contents.InteractsWith, contents.Purchased)
	return err
}

func (c *graphLoadCommand) load(ctx context.Context, con *console, options loader.Options) error {
	var (
		load *loader.Load
		done func()
	)
	options.TakeOver = func(ctx context.Context) bool {
		if c.TakeOver || !con.isInteractive() {
			return c.TakeOver
		}
		done()
		defer func() { done = showLoadProgress(con, load) }()
		return con.agrees(ctx, "This graph has edges that were loaded without --days. "+
			"Delete all but those"+windowWords(load)+"?")
	}
	load, err := c.newLoad(con, options)
	if err != nil {
		return err
	}
	start := time.Now()
	done = showLoadProgress(con, load)
	err = load.Run(ctx)
	done()
	p := load.Progress()
	if err != nil && p.Batches > 0 {
		return fmt.Errorf("%w\n%d of %d records are loaded; it is safe to run the load again", err, p.Records, p.Total)
	}
	if err != nil {
		return err
	}
	return printLoaded(con, load, time.Since(start))
}

func printLoaded(con *console, load *loader.Load, took time.Duration) error {
	p := load.Progress()
	work := load.Work()
	if con.json {
		type result struct {
			Records int64 `json:"records"`
			loader.Work
		}
		return con.writeJSON(result{Records: p.Records, Work: work})
	}
	text := fmt.Sprintf("Loaded %d records in %v (batches: %d, retries: %d).\n",
		p.Records, took.Round(time.Millisecond), p.Batches, p.Retries)
	if window := windowWords(load); window != "" {
		text += fmt.Sprintf("The graph holds the edges%s (set: %d, removed: %d).\n",
			window, work.EdgesSet, work.EdgesRemoved)
	}
	_, err := fmt.Fprint(con.out, text)
	return err
}

// windowWords is empty for a load without a window, and else starts with a blank.
func windowWords(load *loader.Load) string {
	first, last := load.Window()
	if last == 0 {
		return ""
	}
	return " of " + dayRange(first, last)
}

func dayRange(first, last dataset.Day) string {
	if first == last {
		return first.String()
	}
	return first.String() + " to " + last.String()
}

func showLoadProgress(con *console, load *loader.Load) (done func()) {
	return terminal.ProgressOf(con.err, func() string {
		p := load.Progress()
		work := load.Work()
		total := float64(max(p.Total, 1))
		switch {
		case p.Batches > 0:
			return "Loading " + progressBar(float64(p.Records)/total)
		case work.EdgesCompared > 0:
			return fmt.Sprintf("Reading the graph: %d edges", work.EdgesCompared)
		default:
			return "Reading " + progressBar(float64(work.RowsRead)/total)
		}
	})
}

func progressBar(share float64) string {
	const width = 30
	share = min(share, 1)
	return fmt.Sprintf("[%-*s] %d%%", width, strings.Repeat("=", int(share*width)), int(share*100))
}
