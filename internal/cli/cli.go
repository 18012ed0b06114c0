// Package cli holds featreg's commands, and wires the other packages together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/featreg/featreg/internal/accounts"
)

const description = "The control plane for feature tables. Each flag can also be set by its FEATREG_* variable."

// commands is the command line. Each command has a method Run(context.Context, *console) error,
// or takes a *remote in place of the console if it embeds [serverFlags] or [remoteFlags].
type commands struct {
	Demo   demoCommand   `cmd:"" group:"run" help:"Try featreg on throwaway sample data."`
	Serve  serveCommand  `cmd:"" group:"run" help:"Run the registry: pages, REST and the feed."`
	Router routerCommand `cmd:"" group:"run" help:"Serve feature values from the stores, following the registry."`
	Node   nodeCommand   `cmd:"" group:"run" help:"Keep a local copy of feature values, fed by Kafka."`

	Export     exportCommand     `cmd:"" group:"remote" help:"Write items as YAML, JSON, CSV or xlsx."`
	Plan       planCommand       `cmd:"" group:"remote" help:"Show what files would change (exit code 2), and check them."`
	Apply      applyCommand      `cmd:"" group:"remote" help:"Open a change from files."`
	Edit       editCommand       `cmd:"" group:"remote" help:"Open a change that sets fields of some items."`
	Delete     deleteCommand     `cmd:"" group:"remote" help:"Open a change that deletes some items."`
	Organise   organiseCommand   `cmd:"" group:"remote" help:"Open a change that gives items names, descriptions and teams."`
	Mend       mendCommand       `cmd:"" group:"remote" help:"Open a change that mends the problems that have one right answer."`
	List       listCommand       `cmd:"" group:"remote" help:"List data sources, features, registrations or feature sets."`
	Search     searchCommand     `cmd:"" group:"remote" help:"Find items of any kind."`
	Show       showCommand       `cmd:"" group:"remote" help:"Show an item, a change or a release."`
	History    historyCommand    `cmd:"" group:"remote" help:"Show what each release did to an item."`
	Read       readCommand       `cmd:"" group:"remote" help:"Read the values of sample keys, through an item or a change."`
	Changes    changesCommand    `cmd:"" group:"remote" help:"List changes."`
	Impact     impactCommand     `cmd:"" group:"remote" help:"List what a change affects, with a read before and after."`
	Amend      amendCommand      `cmd:"" group:"remote" help:"Change a change's title or reason, or drop items from it."`
	Rebase     rebaseCommand     `cmd:"" group:"remote" help:"Bring a change up to date with what was published meanwhile."`
	Submit     submitCommand     `cmd:"" group:"remote" help:"Send a draft or a rejected change to review."`
	Comment    commentCommand    `cmd:"" group:"remote" help:"Comment on a change."`
	Replay     replayCommand     `cmd:"" group:"remote" help:"Test a change on routers' recent keys (exit code 2 if it differs)."`
	Approve    approveCommand    `cmd:"" group:"remote" help:"Approve a change."`
	Reject     rejectCommand     `cmd:"" group:"remote" help:"Reject a change."`
	Withdraw   withdrawCommand   `cmd:"" group:"remote" help:"Close a change of your own."`
	Publish    publishCommand    `cmd:"" group:"remote" help:"Publish an approved change."`
	Canary     canaryCommands    `cmd:"" group:"remote" help:"Try an approved change on some routers first."`
	Schedule   scheduleCommand   `cmd:"" group:"remote" help:"Publish an approved change at a time."`
	Fleet      fleetCommand      `cmd:"" group:"remote" help:"List routers and what they serve (exit code 2 if any is behind)."`
	Health     healthCommand     `cmd:"" group:"remote" help:"List what is unwell (exit code 2 if anything is), or show an item's reads."`
	Releases   releasesCommand   `cmd:"" group:"remote" help:"List releases."`
	Revert     revertCommand     `cmd:"" group:"remote" help:"Open a change that undoes a release."`
	RevertItem revertItemCommand `cmd:"" group:"remote" help:"Open a change that takes one item back to a revision."`
	Compare    compareCommand    `cmd:"" group:"remote" help:"Show the difference between two revisions (exit code 2)."`
	SignOff    signOffCommand    `cmd:"" group:"remote" help:"Review an emergency release after the fact."`
	Problems   problemsCommand   `cmd:"" group:"remote" help:"List what is wrong with the catalog (exit code 2 for errors)."`
	Drift      driftCommands     `cmd:"" group:"remote" help:"Find and settle edits made with SQL."`

	Team         teamCommands        `cmd:"" group:"admin" help:"List teams, and set their policies and id ranges."`
	Freeze       freezeCommands      `cmd:"" group:"admin" help:"List, set and lift freeze windows."`
	People       peopleCommands      `cmd:"" group:"admin" help:"Manage people, service accounts and their tokens."`
	Endpoint     endpointCommands    `cmd:"" group:"admin" help:"Manage where notifications go."`
	MapFunc      mapFuncCommands     `cmd:"" group:"admin" help:"Keep the catalogue of map_func names."`
	Monitor      monitorCommands     `cmd:"" group:"admin" help:"Show the stores' alerts, and choose baselines."`
	ForgetRouter forgetRouterCommand `cmd:"" group:"admin" help:"Take a router that is gone off the fleet."`
	Audit        auditCommand        `cmd:"" group:"admin" help:"List what people did."`

	Hold holdCommands `cmd:"" help:"Keep timed work and notifications waiting after a restore, and resume them."`

	Graph graphCommands `cmd:"" help:"Fill Dgraph."`

	Completion completionCommand `cmd:"" help:"Print a shell's completion script."`

	Migrate migrateCommand `cmd:"" group:"database" help:"Create or update featreg's tables."`
	User    userCommands   `cmd:"" group:"database" help:"Manage people and service accounts."`
	Token   tokenCommands  `cmd:"" group:"database" help:"Manage API tokens."`
	Verify  verifyCommand  `cmd:"" group:"database" help:"Check the audit log, and replay history against the tables. Exits with 2 if it finds a fault."`
	Backup  backupCommand  `cmd:"" group:"database" help:"Save the registry, with its history and the three tables, in a file."`
	Restore restoreCommand `cmd:"" group:"database" help:"Fill an empty database from a backup, or move from SQLite to MySQL."`

	Version versionCommand `cmd:"" help:"Print featreg's version."`
}

// exitError ends a command that has already printed its result, with an exit code that sums it up.
type exitError int

// The exit codes besides 0, and 1 for any other error. docs/cli.md lists them.
const (
	errFound    exitError = 2 // there are differences, drift or problems
	errDeclined exitError = 3 // the change was rejected or withdrawn, or routers refused it
	errTimedOut exitError = 4
)

func (code exitError) Error() string { return fmt.Sprintf("exit code %d", int(code)) }

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	con := &console{in: os.Stdin, out: os.Stdout, err: os.Stderr, log: log}
	err := run(ctx, args, con)
	if code, ok := errors.AsType[exitError](err); ok {
		return int(code)
	}
	if err != nil {
		con.explain(err)
		return 1
	}
	return 0
}

// Parser declares the commands and their flags. The manual's list of them is generated from its model.
func Parser(options ...kong.Option) (*kong.Kong, error) {
	declaration := []kong.Option{
		kong.Name("featreg"),
		kong.Description(description),
		kong.DefaultEnvars("FEATREG"),
		kong.Groups{
			"run":      "Run a service:",
			"remote":   "Call a registry:",
			"admin":    "Administer a registry:",
			"database": "Work on the database directly:",
		},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		assumptionDefaults(),
		monitorDefaults(),
		kong.Vars{"token_rate": strconv.Itoa(accounts.DefaultTokenRate)},
	}
	parser, err := kong.New(&commands{}, append(declaration, options...)...)
	if err != nil {
		return nil, fmt.Errorf("declare the commands: %w", err)
	}
	return parser, nil
}

func run(ctx context.Context, args []string, con *console) error {
	parser, err := Parser(kong.Writers(con.out, con.err), kong.BindFor(ctx), kong.Bind(con))
	if err != nil {
		return err
	}
	answerShell(parser)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%s (see --help)", withoutURLs(err.Error(), args))
	}
	return command.Run()
}

// withoutURLs takes the URLs among args, with their passwords and signatures, out of a message that may quote them.
func withoutURLs(message string, args []string) string {
	longestFirst := func(a, b string) int { return len(b) - len(a) } // one URL may begin with another
	for _, arg := range slices.SortedFunc(slices.Values(args), longestFirst) {
		if _, secret, _ := strings.Cut(arg, "://"); secret != "" {
			quoted := strconv.Quote(secret)
			message = strings.ReplaceAll(message, "://"+secret, "://…")
			message = strings.ReplaceAll(message, "://"+quoted[1:], `://…"`)
		}
	}
	return message
}
