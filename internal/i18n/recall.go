package i18n

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/featreg/featreg/models"
)

// How many characters of its own a format needs before a text is taken for it. Inside a message it takes more,
// because a person may have written that part.
const (
	leastInMessage  = 10
	leastInArgument = 25
)

// Recall turns a sentence that featreg stored in English back into its message, so that it can be translated.
// A text that is none of featreg's stays as it is.
func Recall(text string) models.Message {
	if phrase, known := recall(text, leastInMessage); known {
		return phrase.Message()
	}
	lead, rest, hasRest := strings.Cut(text, ": ")
	if phrase, known := recall(lead, leastInMessage); known && hasRest {
		return models.Say("%s: %s", phrase.Message(), rest)
	}
	return models.Phrase{Text: text}.Message()
}

// recall takes the format that accounts for most of the text.
func recall(text string, least int) (phrase models.Phrase, known bool) {
	for _, candidate := range allPatterns() {
		if candidate.ownChars < least {
			break
		}
		args, matches := candidate.match(text)
		// A format that starts with an argument must not take all that comes before a person's comment for it.
		if !matches || candidate.pieces[0] == "" && strings.Contains(args[0], ": ") {
			continue
		}
		phrase.Format = candidate.format
		for i, arg := range args {
			phrase.Args = append(phrase.Args, recallArgument(candidate.pieces[i], arg))
		}
		return phrase, true
	}
	return phrase, false
}

// recallArgument takes the words before the argument too, since a person may have the name of a role.
func recallArgument(before, text string) models.Phrase {
	if strings.HasSuffix(before, "the role ") {
		return models.Role(text).Label().Phrase()
	}
	if ref, isRef := parseRef(text); isRef {
		return ref.Message().Phrase()
	}
	if status := models.Status(text); status == models.Rejected || status == models.Withdrawn {
		return status.Label().Phrase()
	}
	if phrase, known := recall(text, leastInArgument); known {
		return phrase
	}
	return models.Phrase{Text: text}
}

// parseRef reads an item's name in English, as in "data source 12".
func parseRef(text string) (models.Ref, bool) {
	for _, kind := range models.AllKinds() {
		number, isKind := strings.CutPrefix(text, kind.Noun().String()+" ")
		if id, isID := models.ParseID(number); isKind && isID {
			return models.Ref{Kind: kind, ID: id}, true
		}
	}
	return models.Ref{}, false
}

// pattern is an English format, cut at its verbs.
type pattern struct {
	format   string
	pieces   []string
	verbs    []string
	ownChars int
}

var textVerb = regexp.MustCompile(`%[sq]`)

// allPatterns has the formats of all featreg's messages, the wordiest first.
var allPatterns = sync.OnceValue(func() []pattern {
	var patterns []pattern
	for _, format := range slices.Sorted(maps.Keys(Chinese().translations)) {
		pieces := textVerb.Split(format, -1)
		patterns = append(patterns, pattern{
			format:   format,
			pieces:   pieces,
			verbs:    textVerb.FindAllString(format, -1),
			ownChars: len(strings.Join(pieces, "")),
		})
	}
	slices.SortStableFunc(patterns, func(a, b pattern) int { return b.ownChars - a.ownChars })
	return patterns
})

// match returns the arguments with which the format gives a text.
func (p pattern) match(text string) (args []string, matches bool) {
	rest, matches := strings.CutPrefix(text, p.pieces[0])
	for i := 0; matches && i < len(p.verbs); i++ {
		var arg string
		if i == len(p.verbs)-1 {
			arg, matches = strings.CutSuffix(rest, p.pieces[i+1])
			rest = ""
		} else {
			arg, rest, matches = strings.Cut(rest, p.pieces[i+1])
		}
		if matches && p.verbs[i] == "%q" {
			unquoted, err := strconv.Unquote(arg)
			arg, matches = unquoted, err == nil
		}
		args = append(args, arg)
	}
	return args, matches && rest == ""
}

var (
	stageTitle      = regexp.MustCompile(`^(.*) \(stage (\d)\)$`)
	revertTitle     = regexp.MustCompile(`^Revert release (\d+): (.*)$`)
	revertItemTitle = regexp.MustCompile(`^Revert (.*) to revision (\d+)$`)
	mendTitle       = regexp.MustCompile(`^Mend ([a-z ]+ \d+)(?: \(and (\d+) more\))?$`)
)

// Title is [Recall] for the title of a change or a release, which is usually a person's. So it knows only those
// that featreg gives.
func Title(title string) models.Message {
	for _, own := range []models.Message{
		models.Say("Adopt edits made with SQL"),
		models.Say("Put back rows edited with SQL"),
		models.Say("Adopt the existing tables"),
		models.Say("Follow the tables' new columns"),
		models.Say("Organise names, descriptions and teams"),
	} {
		if own.String() == title {
			return own
		}
	}
	if parts := stageTitle.FindStringSubmatch(title); parts != nil {
		return models.Say("%s (stage %s)", Title(parts[1]), parts[2])
	}
	if parts := revertTitle.FindStringSubmatch(title); parts != nil {
		return models.Say("Revert release %s: %s", parts[1], Title(parts[2]))
	}
	if parts := revertItemTitle.FindStringSubmatch(title); parts != nil {
		if ref, isRef := parseRef(parts[1]); isRef {
			return models.Say("Revert %s to revision %s", ref, parts[2])
		}
	}
	if parts := mendTitle.FindStringSubmatch(title); parts != nil {
		ref, isRef := parseRef(parts[1])
		if isRef && parts[2] == "" {
			return models.Say("Mend %s", ref)
		}
		if isRef {
			return models.Say("Mend %s", models.Say("%s (and %s more)", ref, parts[2]))
		}
	}
	if file, isImport := strings.CutPrefix(title, "Import "); isImport && fileExtension.MatchString(path.Ext(file)) {
		return models.Say("Import %s", file)
	}
	return models.Verbatim(title)
}

var fileExtension = regexp.MustCompile(`(?i)^\.(ya?ml|json|[ct]sv|xlsx)$`)

// Description is [Title] for a change's description. featreg writes one only for a revert.
func Description(description string) models.Message {
	list, isOwn := strings.CutPrefix(description, "Changed again after that release: ")
	if !isOwn {
		return models.Verbatim(description)
	}
	var items models.Message
	for name := range strings.SplitSeq(list, ", ") {
		item := recallArgument("", name).Message()
		if !items.IsZero() {
			item = models.Say("%s%s%s", items, models.Say(", "), item)
		}
		items = item
	}
	return models.Say("Changed again after that release: %s", items)
}
