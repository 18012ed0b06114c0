package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/featreg/featreg/internal/cli"
)

const commandsIntroduction = `# Commands and flags

Each flag can also be set by a variable: ` + "`--tls-cert` is `FEATREG_TLS_CERT`" + `. Use the variables for secrets.
[The command line](cli.md) explains plans, waiting and exit codes.
`

// A flag that this many commands have is described once, at the end of the page.
const sharedFrom = 3

// entry is what the page says of a flag or an argument. Two flags are the same if all of it is.
type entry struct{ name, usage, meaning string }

func (e entry) line() string { return fmt.Sprintf("- %s %s\n", code(e.usage), e.meaning) }

func flagEntry(flag *kong.Flag) entry {
	usage := "--" + flag.Name
	if flag.Tag.Negatable != "" {
		usage = "--[no-]" + flag.Name
	}
	if flag.Short != 0 {
		usage = fmt.Sprintf("-%c, %s", flag.Short, usage)
	}
	if flag.PlaceHolder != "" {
		usage += "=" + flag.PlaceHolder
	} else if !flag.IsBool() {
		usage += "=VALUE"
	}
	text := meaning(flag.Value)
	if flag.Required && len(flag.Xor) == 0 {
		text = "Required. " + text
	}
	return entry{name: flag.Name, usage: usage, meaning: text}
}

// meaning is a value's help text, with its default unless the text gives that already.
func meaning(value *kong.Value) string {
	help := markup.Replace(value.Help)
	if value.Default == "" || strings.Contains(help, "The default is") {
		return help
	}
	return fmt.Sprintf("%s Default: %s.", help, code(value.Default))
}

func commandsPage() (string, error) {
	parser, err := cli.Parser()
	if err != nil {
		return "", err
	}
	commands := parser.Model.Leaves(true)
	shared := sharedFlags(commands)

	var page strings.Builder
	page.WriteString(commandsIntroduction)
	groups, byGroup := grouped(commands)
	for _, group := range groups {
		var links []string
		for _, command := range byGroup[group] {
			name := command.Path()
			links = append(links, fmt.Sprintf("[%s](#featreg-%s)", name, strings.ReplaceAll(name, " ", "-")))
		}
		fmt.Fprintf(&page, "\n**%s:** %s\n", group, strings.Join(links, ", "))
	}
	for _, group := range groups {
		fmt.Fprintf(&page, "\n## %s\n", group)
		for _, command := range byGroup[group] {
			page.WriteString(commandSection(command, shared))
		}
	}
	page.WriteString("\n## Shared flags\n\n")
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		page.WriteString(shared[name].line())
	}
	return page.String(), nil
}

// sharedFlags returns, by name, the flags that many commands have. Of several with one name it takes the commonest.
func sharedFlags(commands []*kong.Node) map[string]entry {
	uses := map[entry]int{}
	shared := map[string]entry{}
	for _, command := range commands {
		for _, flag := range command.Flags {
			text := flagEntry(flag)
			uses[text]++
			if uses[text] >= sharedFrom && uses[text] > uses[shared[flag.Name]] {
				shared[flag.Name] = text
			}
		}
	}
	return shared
}

// grouped sorts commands under the titles that --help gives them, in the order of their declaration.
func grouped(commands []*kong.Node) (titles []string, byTitle map[string][]*kong.Node) {
	const others = "Other commands"
	byTitle = map[string][]*kong.Node{}
	for _, command := range commands {
		title := others
		if group := command.ClosestGroup(); group != nil {
			title = strings.TrimSuffix(group.Title, ":")
		}
		if byTitle[title] == nil && title != others {
			titles = append(titles, title)
		}
		byTitle[title] = append(byTitle[title], command)
	}
	return append(titles, others), byTitle
}

func commandSection(command *kong.Node, shared map[string]entry) string {
	var list strings.Builder
	for _, argument := range command.Positional {
		list.WriteString(entry{usage: argument.Summary(), meaning: meaning(argument)}.line())
	}
	var alsoTakes []string
	for _, flag := range command.Flags {
		if flag.Hidden {
			continue
		}
		text := flagEntry(flag)
		if text == shared[flag.Name] {
			alsoTakes = append(alsoTakes, code("--"+flag.Name))
		} else {
			list.WriteString(text.line())
		}
	}
	if len(alsoTakes) > 0 {
		fmt.Fprintf(&list, "- [Shared](#shared-flags): %s\n", strings.Join(alsoTakes, ", "))
	}
	section := fmt.Sprintf("\n### featreg %s\n\n%s\n", command.Path(), markup.Replace(command.Help))
	if list.Len() == 0 {
		return section
	}
	return section + "\n" + list.String()
}
