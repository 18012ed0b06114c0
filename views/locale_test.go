package views

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/nicksnyder/go-i18n/v2/i18n"

	"github.com/featreg/featreg/models"
)

// use is a call that names a key or a message's format.
type use struct {
	text, where string
	isKey       bool
	args        int // -1 if they cannot be counted
}

// speakers says of each function which package has it, and which argument holds its words.
var speakers = map[string]struct {
	pkg string
	at  int
}{"Say": {"models", 0}, "Refuse": {"models", 1}, "RefuseField": {"models", 1}, "T": {"views", 1}, "N": {"views", 1}}

func usesInModule(t *testing.T) []use {
	t.Helper()
	var uses []use
	files := token.NewFileSet()
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != ".." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				uses = append(uses, usesInCall(t, file.Name.Name, files.Position(call.Pos()).String(), call)...)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

func usesInCall(t *testing.T, pkg, where string, call *ast.CallExpr) []use {
	t.Helper()
	var name string
	switch function := call.Fun.(type) {
	case *ast.Ident:
		name = function.Name
	case *ast.SelectorExpr:
		pkg, name = fmt.Sprint(function.X), function.Sel.Name
	}
	speaker, ok := speakers[name]
	if !ok || speaker.pkg != pkg {
		return nil
	}
	literal, ok := call.Args[speaker.at].(*ast.BasicLit)
	if !ok {
		if !strings.HasPrefix(filepath.ToSlash(where), "../models/error.go") { // Refuse hands its format on to Say
			t.Errorf("%s: %s needs a string literal, or its words cannot be checked", where, name)
		}
		return nil
	}
	found := use{where: where, isKey: pkg == "views", args: len(call.Args) - speaker.at - 1}
	if found.text, _ = strconv.Unquote(literal.Value); call.Ellipsis.IsValid() {
		found.args = -1
	}
	return []use{found}
}

var verb = regexp.MustCompile(`%(?:\[(\d+)\])?(.)`)

// placeholders lists the arguments that a format prints, by number.
func placeholders(format string) []int {
	var numbers []int
	next := 1
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[1] != "" {
			next, _ = strconv.Atoi(match[1])
		}
		switch match[2] {
		case "%":
		case "s", "q":
			numbers = append(numbers, next)
			next++
		default:
			return []int{-1} // arguments arrive as strings
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func printsAll(format string, args int) bool {
	numbers := placeholders(format)
	return args < 0 || len(numbers) == args && (args == 0 || numbers[0] == 1 && numbers[args-1] == args)
}

func messagesByID(t *testing.T, locale *Locale) map[string]*i18n.Message {
	t.Helper()
	messages, err := readMessages(locale.Code)
	if err != nil {
		t.Fatal(err)
	}
	byID := map[string]*i18n.Message{}
	for _, message := range messages {
		if other := byID[message.ID]; other != nil && other.Other != message.Other {
			t.Errorf("%s and %s disagree about %q; keep one", other.Description, message.Description, message.ID)
		}
		byID[message.ID] = message
	}
	return byID
}

func TestEveryLanguageHasExactlyTheWordsInUse(t *testing.T) {
	uses := usesInModule(t)
	for i, locale := range Locales() {
		messages, used := messagesByID(t, locale), map[string]bool{}
		for _, use := range uses {
			message := messages[use.text]
			hasWords := strings.ContainsFunc(verb.ReplaceAllString(use.text, ""), unicode.IsLetter)
			switch {
			case message != nil:
				if message.Other == "" || !printsAll(message.Other, use.args) || message.One != "" && !printsAll(message.One, use.args) {
					t.Errorf("%s: %q in %s must print each of its %d arguments with %%s or %%q", use.where, use.text, message.Description, use.args)
				}
			case !use.isKey && !printsAll(use.text, use.args):
				t.Errorf("%s: %q must print each of its %d arguments with %%s or %%q", use.where, use.text, use.args)
			case !used[use.text] && (use.isKey || i > 0 && hasWords):
				t.Errorf("%s: locales/%s lacks %q", use.where, locale.Code, use.text)
			}
			used[use.text] = true
		}
		for id, message := range messages {
			if !used[id] {
				t.Errorf("%s: nothing uses %q", message.Description, id)
			}
		}
	}
}

func TestTheChosenLanguageWinsOverTheBrowsers(t *testing.T) {
	for _, test := range []struct{ chosen, accept, want string }{
		{"", "", "en"},
		{"", "zh-CN,zh;q=0.9,en;q=0.8", "zh"},
		{"", "fr,en;q=0.2,zh-TW;q=0.5", "zh"},
		{"en", "zh-CN", "en"},
		{"tlh", ";;;", "en"},
	} {
		if got := MatchLocale(test.chosen, test.accept).Code; got != test.want {
			t.Errorf("MatchLocale(%q, %q) = %s, want %s", test.chosen, test.accept, got, test.want)
		}
	}
}

func TestWordsFollowTheCountAndTheLanguage(t *testing.T) {
	english, chinese := t.Context(), WithFrame(t.Context(), &Frame{Locale: MatchLocale("zh", "")})
	missing := models.Say("it refers to %s, which does not exist", models.Ref{Kind: models.Datasource, ID: 42})
	for got, want := range map[string]string{
		N(english, "pager.total", 1):       "1 result",
		N(english, "pager.total", 1234567): "1,234,567 results",
		N(chinese, "pager.total", 1):       "共 1 条",
		M(chinese, missing):                "引用的数据源 42 不存在",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
