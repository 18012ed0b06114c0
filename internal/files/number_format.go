package files

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// numberFormat is what a cell's style does to its value: ECMA-376 part 1, 18.8.31.
type numberFormat struct {
	isDate bool
	// sections are those for positive numbers, negative ones and zero.
	sections [3]formatSection
	// altersText is set if it hides a text, or adds to it.
	altersText bool
}

// formatSection shows a number. The zero value is the format General.
type formatSection struct {
	// alters is set if it shows more than the number, or scales or hides it.
	alters bool
	// isFixed is set if the rest applies.
	isFixed                      bool
	leastDigits                  int
	leastDecimals, mostDecimals  int
	groupsThousands, hasUnitSign bool
}

var (
	// formatLiterals matches the parts of a number format that are shown as they are.
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	// formatLayout matches what only pads or colours a value, or names its language.
	formatLayout = regexp.MustCompile(
		`[_*].|\\? |\[(?i:black|blue|cyan|green|magenta|red|white|yellow|color ?\d+|\$-\w+)\]`)
	fixedSection = regexp.MustCompile(`^(\[\$[^\]]*\]|["\\]?[$¥￥€£]"?)?([#0,]*[#0])(?:\.([0#?]*))?(%?)$`)
)

// builtInFormat returns a code that does to a value what a built-in format does: ECMA-376 part 1, 18.8.30.
func builtInFormat(id int) string {
	within := func(first, last int) bool { return id >= first && id <= last }
	if within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) { // with the East Asian ones
		return "yyyy-mm-dd"
	}
	switch id {
	case 1:
		return "0"
	case 2:
		return "0.00"
	case 3, 37, 38, 41:
		return "#,##0"
	case 4, 39, 40, 43:
		return "#,##0.00"
	case 5, 6, 42:
		return "$#,##0"
	case 7, 8, 44:
		return "$#,##0.00"
	case 9:
		return "0%"
	case 10:
		return "0.00%"
	case 11, 48:
		return "0.00E+00"
	case 12, 13:
		return "# ?/?"
	}
	return "General"
}

func parseNumberFormat(code string) numberFormat {
	format := numberFormat{isDate: strings.ContainsAny(formatLiterals.ReplaceAllString(code, ""), "ymdhsYMDHS")}
	sections := strings.Split(formatLayout.ReplaceAllString(code, ""), ";")
	if last := sections[len(sections)-1]; len(sections) > len(format.sections) || strings.Contains(last, "@") {
		format.altersText = !isGeneral(last)
		sections = sections[:len(sections)-1]
	}
	for i := range format.sections {
		if i < len(sections) {
			format.sections[i] = parseSection(sections[i])
		} else {
			format.sections[i] = format.sections[0]
		}
	}
	return format
}

func isGeneral(section string) bool {
	return strings.EqualFold(section, "General") || section == "G/通用格式" || section == "@"
}

func parseSection(code string) formatSection {
	if isGeneral(code) {
		return formatSection{}
	}
	match := fixedSection.FindStringSubmatch(code)
	if match == nil {
		return formatSection{alters: true}
	}
	currency, digits, decimals, percent := match[1], match[2], match[3], match[4]
	section := formatSection{
		isFixed:         true,
		leastDigits:     strings.Count(digits, "0"),
		leastDecimals:   strings.Count(decimals, "0"),
		mostDecimals:    len(decimals),
		groupsThousands: strings.Contains(digits, ","),
		hasUnitSign:     currency != "" || percent != "",
	}
	if percent != "" {
		section.mostDecimals += 2
	}
	return section
}

// show returns a number's text, and whether the sheet shows just that.
func (f *numberFormat) show(number float64) (string, cellType) {
	section := f.sections[0]
	if number < 0 {
		section = f.sections[1]
	} else if number == 0 {
		section = f.sections[2]
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	digits, decimals, _ := strings.Cut(text, ".")
	switch {
	case section.alters, section.isFixed && len(decimals) > section.mostDecimals:
		return text, cellDisguised
	case section.hasUnitSign, len(decimals) < section.leastDecimals:
		return text, cellDecorated
	case section.groupsThousands && math.Abs(number) >= 1000, number < 0 && section.leastDigits > 1:
		return text, cellDecorated
	}
	return strings.Repeat("0", max(section.leastDigits-len(digits), 0)) + text, cellNumber
}
