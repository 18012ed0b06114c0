package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// This file says what the first release masked, so that the masks in its exports can be filled.
// It describes a stored format: do not improve it.

var firstReleaseEndings = strings.Fields(`
	password passwords passwd pwd passphrase secret secrets token credential credentials authorization cookie
	密码 密钥 口令 apikey appkey accesskey authkey secretkey privatekey signkey signingkey
	encryptkey encryptionkey aeskey sslkey tlskey sshkey clientkey masterkey keymaterial`)

var firstReleasePatterns = []secretPattern{
	pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?)(?:-----END |$)`, "PRIVATE KEY"),
	pattern(`://[^\s:/@"']*:([^\s"']+)@`, "@"),
	pattern(`://([^\s:/@"']+)@`, "@"),
	pattern(`\w:([^\s"']+)@(?:tcp|unix)\(`, "@"),
}

var (
	firstReleaseName  = regexp.MustCompile(`([\pL\pN_.-]+)[\\"'“”]*\s*[:=：]\s*`)
	firstReleaseValue = regexp.MustCompile(
		`^(?:\\?"((?:\\[^"]|\\"[^,}]|[^"\\])*)|'([^']*)|“([^”]*)|[{\[]([^}\]]*)|([^\s,;&"'}]+))`)
)

// firstReleaseSpans locates what the first release masked inside a text.
func firstReleaseSpans(text string) []span {
	var found []span
	for _, p := range firstReleasePatterns {
		spans := p.find(text)
		found = append(found, spans...)
		// Each pattern saw masks where the ones before it had found secrets.
		text = replaceSpans(text, spans, func(i int) string { return strings.Repeat("*", len(spans[i].of(text))) })
	}
	return mergeSpans(append(found, firstReleaseAssignments(text)...))
}

func firstReleaseAssignments(text string) []span {
	var found []span
	done := 0
	for _, match := range firstReleaseName.FindAllStringSubmatchIndex(text, -1) {
		name, valueStart := text[match[2]:match[3]], match[1]
		if match[0] < done || !isFirstReleaseName(name) {
			continue
		}
		groups := firstReleaseValue.FindStringSubmatchIndex(text[valueStart:])
		for i := 2; i < len(groups); i += 2 {
			if groups[i+1] > groups[i] {
				done = valueStart + groups[i+1]
				found = append(found, span{start: valueStart + groups[i], end: done})
			}
		}
	}
	return found
}

func isFirstReleaseName(name string) bool {
	name = strings.TrimRight(strings.ToLower(name), "0123456789")
	name = strings.NewReplacer("_", "", "-", "", ".", "").Replace(name)
	return slices.Contains([]string{"pass", "auth", "sk"}, name) ||
		strings.HasPrefix(name, "password") ||
		hasAnySuffix(name, firstReleaseEndings)
}
