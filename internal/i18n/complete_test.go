package i18n

import (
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

	"github.com/BurntSushi/toml"
)

const moduleRoot = "../.."

// use is a call that says something to people.
type use struct {
	where string
	key   string
	// formats are the English ones: a singular and a plural, or only one.
	formats []string
	args    int // -1 if they cannot be counted
}

// literalArguments says of each function that takes words which of its arguments hold them.
var literalArguments = map[string][]int{
	"models.Say":         {0},
	"models.Refuse":      {1},
	"models.RefuseField": {1},
	"i18n.T":             {1},
	"i18n.N":             {2, 3},
	"i18n.Word":          {1, 2},
}

// passesWordsOn reports whether a call is inside one of those functions, where the words are a parameter.
func passesWordsOn(where string) bool {
	where = filepath.ToSlash(where)
	return strings.Contains(where, "/models/error.go:") || strings.Contains(where, "/i18n/words.go:")
}

func usesInModule(t *testing.T) []use {
	t.Helper()
	var uses []use
	positions := token.NewFileSet()
	err := filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != moduleRoot && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				uses = append(uses, usesInCall(t, file.Name.Name, positions.Position(call.Pos()).String(), call)...)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

// calledName is as in "i18n.T", even for a call from inside the function's own package.
func calledName(pkg string, call *ast.CallExpr) string {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		return pkg + "." + function.Name
	case *ast.SelectorExpr:
		if qualifier, ok := function.X.(*ast.Ident); ok {
			return qualifier.Name + "." + function.Sel.Name
		}
	}
	return ""
}

// literalText returns the text of a string literal, or of several that are joined with +.
func literalText(expression ast.Expr) (string, bool) {
	switch expression := expression.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expression.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, leftOK := literalText(expression.X)
		right, rightOK := literalText(expression.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

func usesInCall(t *testing.T, pkg, where string, call *ast.CallExpr) []use {
	t.Helper()
	name := calledName(pkg, call)
	places, takesWords := literalArguments[name]
	if !takesWords {
		return nil
	}
	var texts []string
	for _, at := range places {
		text, ok := literalText(call.Args[at])
		if !ok {
			if !passesWordsOn(where) {
				t.Errorf("%s: %s needs a string literal, or its words cannot be checked", where, name)
			}
			return nil
		}
		texts = append(texts, text)
	}
	found := use{where: where, key: texts[len(texts)-1], formats: texts, args: len(call.Args) - slices.Max(places) - 1}
	switch name {
	case "i18n.N":
		found.args++ // the count
	case "i18n.Word":
		found.key = keyOfSense(texts[0], texts[1])
	}
	if call.Ellipsis.IsValid() {
		found.args = -1
	}
	return []use{found}
}

var verb = regexp.MustCompile(`%(?:\[(\d+)\])?(.)`)

// printsAll reports whether a format prints each of a number of arguments, and no other.
func printsAll(format string, args int) bool {
	if args < 0 {
		return true
	}
	printed := map[int]bool{}
	next := 1
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[2] == "%" {
			continue
		}
		if match[1] != "" {
			next, _ = strconv.Atoi(match[1])
		}
		isForText := match[2] == "s" || match[2] == "q" // every argument arrives as a string
		if !isForText || next < 1 || next > args {
			return false
		}
		printed[next] = true
		next++
	}
	return len(printed) == args
}

func hasLetters(format string) bool {
	return strings.ContainsFunc(verb.ReplaceAllString(format, ""), unicode.IsLetter)
}

func TestChineseHasExactlyTheWordsInUse(t *testing.T) {
	translations := Chinese().translations
	used := map[string]bool{}
	for _, use := range usesInModule(t) {
		formats := use.formats
		if translation := translations[use.key]; translation != "" {
			formats = append(formats, translation)
		} else if hasLetters(use.key) && !used[use.key] {
			t.Errorf("%s: internal/i18n/zh lacks %q", use.where, use.key)
		}
		used[use.key] = true
		for _, format := range formats {
			if !printsAll(format, use.args) {
				t.Errorf("%s: %q must print each of its %d arguments with %%s or %%q", use.where, format, use.args)
			}
		}
	}
	for _, format := range storedFormats(t) {
		used[format] = true
	}
	for key := range translations {
		if !used[key] {
			t.Errorf("nothing uses %q", key)
		}
	}
}

func TestNoWordsAreTranslatedTwice(t *testing.T) {
	names, err := fs.Glob(files, "zh/*.toml")
	if err != nil {
		t.Fatal(err)
	}
	fileOf := map[string]string{}
	for _, name := range names {
		var translations map[string]string
		if _, err := toml.DecodeFS(files, name, &translations); err != nil {
			t.Fatal(err)
		}
		for key := range translations {
			if other, seen := fileOf[key]; seen {
				t.Errorf("both %s and %s have %q; keep one", other, name, key)
			}
			fileOf[key] = name
		}
	}
}

// storedFormats lists the formats that a released version may have stored in a notification or a rollout.
func storedFormats(t *testing.T) []string {
	t.Helper()
	var stored struct{ Formats []string }
	if _, err := toml.DecodeFile("testdata/stored.toml", &stored); err != nil {
		t.Fatal(err)
	}
	return stored.Formats
}

func TestMessagesThatAReleasedVersionStoredStillTranslate(t *testing.T) {
	for _, format := range storedFormats(t) {
		if Chinese().translations[format] == "" {
			t.Errorf("internal/i18n/zh lacks %q", format)
		}
	}
}
