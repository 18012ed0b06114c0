package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/featreg/featreg/internal/graph/counting"
	"github.com/featreg/featreg/internal/terminal"
)

// logFlags say how logs are read.
type logFlags struct {
	Zone          string   `placeholder:"ZONE" help:"Where days are cut, as Asia/Shanghai or +08:00. The default is UTC."`
	LogZone       string   `placeholder:"ZONE" help:"The zone of timestamps that name none. It is needed for them if --zone is given."`
	Columns       []string `default:"timestamp,userId,action,targetId" help:"The columns of a log without a header. targetType is optional, and other names are skipped."`
	MaxBadPercent float64  `default:"50" help:"Fail if more than this share of the lines is bad."`
}

func (f logFlags) options() (counting.Options, error) {
	options := counting.Options{Columns: f.Columns, MaxBadPercent: f.MaxBadPercent}
	if f.MaxBadPercent < 0 || f.MaxBadPercent > 100 {
		return options, errors.New("--max-bad-percent must be from 0 to 100")
	}
	var err error
	options.Zone, err = counting.ParseZone(cmp.Or(f.Zone, "UTC"))
	if err != nil {
		return options, fmt.Errorf("--zone: %w", err)
	}
	if f.Zone != "" && f.LogZone == "" {
		return options, nil
	}
	// If neither zone is given, a timestamp that names none is on the day that it shows.
	options.LogZone, err = counting.ParseZone(cmp.Or(f.LogZone, "UTC"))
	if err != nil {
		return options, fmt.Errorf("--log-zone: %w", err)
	}
	return options, nil
}

type graphCountCommand struct {
	Logs []string `arg:"" name:"log" help:"CSV or TSV files, plain or gzip, or folders of them. Or what reducers wrote."`
	Out  string   `required:"" placeholder:"DIR" help:"The folder for the days' date= folders."`
	logFlags
	Add     bool `xor:"again" help:"Take a log for a new one, even if it has the name or first line of one that was counted."`
	Replace bool `xor:"again" help:"Drop all earlier counts of the days that these logs have."`
}

func (c *graphCountCommand) Run(ctx context.Context, con *console) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	count, err := counting.New(options)
	if err != nil {
		return err
	}
	defer count.Close()
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return fmt.Errorf("--out: %w", err)
	}

	start := time.Now()
	done := terminal.ProgressOf(con.err, func() string { return "Counting " + progressBar(count.Progress()) })
	err = c.count(ctx, count)
	done()
	lines := count.Lines()
	printBadLines(con, lines)
	if err != nil {
		return err
	}
	for _, day := range count.LostDays() {
		fmt.Fprintf(con.err, "%s: dropped the earlier counts of logs that no longer have this day\n", day)
	}
	days := count.Days()
	_, err = fmt.Fprintf(con.out, "Counted %d lines of %s (%s) in %v (bad lines: %d).\n", lines.Good,
		dayRange(days[0], days[len(days)-1]), options.Zone, time.Since(start).Round(time.Millisecond), lines.Bad)
	return err
}

func (c *graphCountCommand) count(ctx context.Context, count *counting.Count) error {
	if err := count.ReadFiles(ctx, c.Logs); err != nil {
		return err
	}
	if count.Lines().Good == 0 {
		return errors.New("the logs have no line to count")
	}
	again := counting.Recognise
	if c.Add {
		again = counting.Add
	}
	if c.Replace {
		again = counting.Replace
	}
	return count.WriteFolder(ctx, c.Out, again)
}

func printBadLines(con *console, lines counting.Lines) {
	for _, log := range lines.Faulty {
		name := terminal.Safe(log.Name)
		for _, line := range log.First {
			fmt.Fprintf(con.err, "%s:%d: %s\n", name, line.Number, line.Reason)
		}
		if more := log.Bad - int64(len(log.First)); more > 0 {
			fmt.Fprintf(con.err, "%s: and %d more bad lines\n", name, more)
		}
	}
}

type graphMapCommand struct{ logFlags }

func (c *graphMapCommand) Run(ctx context.Context, con *console) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	options.Split = true
	return countStream(ctx, con, options)
}

type graphReduceCommand struct{}

func (*graphReduceCommand) Run(ctx context.Context, con *console) error {
	return countStream(ctx, con, counting.Options{Zone: time.UTC, OnlyPartial: true})
}

// countStream is both the mapper and the reducer.
func countStream(ctx context.Context, con *console, options counting.Options) error {
	count, err := counting.New(options)
	if err != nil {
		return err
	}
	defer count.Close()
	// Hadoop Streaming names a mapper's file in this variable, and takes counters from standard error.
	hadoopFile := os.Getenv("mapreduce_map_input_file")
	err = count.ReadStream(ctx, cmp.Or(hadoopFile, "standard input"), con.in)
	lines := count.Lines()
	printBadLines(con, lines)
	if hadoopFile != "" {
		fmt.Fprintf(con.err, "reporter:counter:featreg,bad lines,%d\n", lines.Bad)
	}
	if err != nil {
		return err
	}
	return count.WritePartial(ctx, con.out)
}
