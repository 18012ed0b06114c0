package models

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// Mask stands for a secret. Saving it keeps the secret that is stored.
	Mask = "********"
	// MaskChanged stands for a secret that an edit replaces, so that reviewers see that it does.
	MaskChanged = Mask + "(changed)"
)

// secretEndings are how the names of secrets end, once lower-cased and without separators.
// Matching the end spares "tokenizer" and "max_tokens".
var secretEndings = []string{
	"password", "passwords", "passwd", "pwd", "passphrase", "secret", "secrets", "token",
	"credential", "credentials", "authorization", "cookie", "密码", "密钥", "口令",
	"apikey", "appkey", "accesskey", "authkey", "secretkey", "privatekey", "signkey", "signingkey",
	"encryptkey", "encryptionkey", "aeskey", "sslkey", "tlskey", "sshkey", "clientkey", "masterkey", "keymaterial",
}

func isSecretName(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == ' ' {
			return -1
		}
		return r
	}, strings.TrimRight(strings.ToLower(name), "0123456789"))
	return name == "pass" || name == "auth" || name == "sk" || strings.HasPrefix(name, "password") ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

var (
	urlCredentials = regexp.MustCompile(`(://[^\s:/@"']*:)[^\s"']+@`)
	urlBareToken   = regexp.MustCompile(`(://)[^\s:/@"']+@`)
	dsnCredentials = regexp.MustCompile(`(\w:)[^\s"']+(@(?:tcp|unix)\()`)
	privateKey     = regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(-----END |$)`)
	assignedName   = regexp.MustCompile(`([\pL\pN_.-]+)[\\"'“”]*\s*[:=：]\s*`)
	assignedValue  = regexp.MustCompile(`^(?:\\?"((?:\\[^"]|\\"[^,}]|[^"\\])*)|'([^']*)|“([^”]*)|[{\[]([^}\]]*)|([^\s,;&"'}]+))`)
)

// assignment is a secret given to a name in text that is not JSON: a query string, or broken JSON.
type assignment struct {
	name       string
	start, end int
}

func secretAssignments(text string) []assignment {
	var found []assignment
	done := 0
	for _, name := range assignedName.FindAllStringSubmatchIndex(text, -1) {
		if name[0] < done || !isSecretName(text[name[2]:name[3]]) {
			continue
		}
		value := assignedValue.FindStringSubmatchIndex(text[name[1]:])
		for i := 2; i < len(value); i += 2 {
			if value[i+1] > value[i] {
				done = name[1] + value[i+1]
				found = append(found, assignment{text[name[2]:name[3]], name[1] + value[i], done})
			}
		}
	}
	return found
}

// MaskText hides the secrets inside a text that is not an item's, such as a database's error.
func MaskText(text string) string { return maskText(text, Mask) }

func maskText(text, mask string) string {
	if !strings.ContainsAny(text, ":=：") && !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	text = privateKey.ReplaceAllString(text, "${1}"+mask+"${2}")
	text = urlCredentials.ReplaceAllString(text, "${1}"+mask+"@")
	text = urlBareToken.ReplaceAllString(text, "${1}"+mask+"@")
	text = dsnCredentials.ReplaceAllString(text, "${1}"+mask+"${2}")
	var masked strings.Builder
	done := 0
	for _, secret := range secretAssignments(text) {
		masked.WriteString(text[done:secret.start])
		masked.WriteString(mask)
		done = secret.end
	}
	return masked.String() + text[done:]
}

// mapSecrets returns value with each scalar replaced by what visit makes of it. visit
// also gets the scalar in the same place in other, and whether a name above marks it secret.
func mapSecrets(value, other JSON, secret bool, visit func(value, other JSON, secret bool) JSON) JSON {
	changed := false
	descend := func(inner *JSON, other JSON, secret bool) {
		mapped := mapSecrets(*inner, other, secret, visit)
		changed = changed || mapped != *inner
		*inner = mapped
	}
	switch {
	case value.IsObject():
		object, others := value.Object(), map[string]JSON(nil)
		if other.IsObject() {
			others = other.Object().byKey()
		}
		for i, member := range object {
			descend(&object[i].Value, others[member.Key], secret || isSecretName(member.Key))
		}
		if changed {
			return object.JSON()
		}
	case value.IsArray():
		elements := slices.Collect(value.Elements())
		for i, counterpart := range counterparts(elements, other, secret) {
			descend(&elements[i], counterpart, secret)
		}
		if changed {
			return Array(elements)
		}
	default:
		return visit(value, other, secret)
	}
	return value
}

// counterparts pairs each element with the one of other that looks the same when masked,
// so that removing one host from a list does not hand its password to the next.
func counterparts(elements []JSON, other JSON, secret bool) []JSON {
	paired := make([]JSON, len(elements))
	if !other.IsArray() {
		return paired
	}
	look := func(j JSON) JSON { return maskJSON(j, "", secret).Canonical() }
	others := slices.Collect(other.Elements())
	alike := map[JSON][]int{}
	for i, element := range others {
		key := look(element)
		alike[key] = append(alike[key], i)
	}
	taken := make([]bool, len(others))
	for i, element := range elements {
		if key := look(element); len(alike[key]) > 0 {
			at := alike[key][0]
			paired[i], taken[at], alike[key] = others[at], true, alike[key][1:]
		}
	}
	for i := range elements {
		if paired[i] == "" && len(others) == len(elements) && !taken[i] {
			paired[i] = others[i]
		}
	}
	return paired
}

func maskScalar(value, before JSON, secret bool) JSON {
	mask := Mask
	if before != "" && !before.Equal(value) {
		mask = MaskChanged
	}
	if _, isFlag := value.Bool(); value.Text() == "" || isFlag {
		return value
	}
	if secret {
		return Quote(mask)
	}
	if masked := maskText(value.Text(), mask); masked != value.Text() {
		return Quote(masked)
	}
	return value
}

func maskJSON(value, before JSON, secret bool) JSON {
	return mapSecrets(value, before, secret, maskScalar)
}

// scalarHoldsMask reports whether a mask stands where a secret would.
func scalarHoldsMask(value JSON, secret bool) bool {
	if !strings.Contains(value.Text(), Mask) {
		return false
	}
	filled := Quote(strings.ReplaceAll(value.Text(), Mask, "x"))
	return maskScalar(filled, "", secret) != filled
}

// secretView returns a cell as JSON to look for secrets in, or "" if it is not a place for any.
func secretView(spec *KindSpec, column string, value Value) (view JSON, secret bool) {
	isConfig, isExtra := column == spec.Config, spec.IsExtra(column)
	if value.Type != TypeText || !isConfig && !isExtra {
		return "", false
	}
	secret = isExtra && isSecretName(column)
	if isConfig || strings.HasPrefix(value.Text, "{") {
		if document := value.Document(); document != "" {
			return document, secret
		}
	}
	if isConfig || secret || strings.Contains(value.Text, "://") {
		return Quote(value.Text), secret
	}
	return "", false
}

// Masked returns the item with its secrets hidden: the item itself if it has none.
func (it *Item) Masked() *Item { return it.maskedAgainst(nil) }

func (it *Item) maskedAgainst(before *Item) *Item {
	if it == nil {
		return nil
	}
	spec, masked := it.Kind.Spec(), it
	for i, cell := range it.Row {
		view, secret := secretView(spec, cell.Column, cell.Value)
		if view == "" {
			continue
		}
		hidden := maskJSON(view, "", secret)
		if hidden == view {
			continue
		}
		if before != nil {
			old, _ := secretView(spec, cell.Column, before.Row.Get(cell.Column))
			hidden = maskJSON(view, old, secret)
		}
		if masked == it {
			masked = it.Clone()
		}
		masked.Row[i].Value = Text(hidden.Text())
	}
	return masked
}

// unmask puts the stored secrets back where given has masks. It fails if a mask has none behind it.
func unmask(spec *KindSpec, column string, given, stored Value) (Value, bool) {
	if !strings.Contains(given.Text, Mask) {
		return given, true
	}
	view, secret := secretView(spec, column, given)
	old, _ := secretView(spec, column, stored)
	if view.IsObject() && old.IsString() { // broken JSON is being repaired
		var rescued Object
		for _, found := range secretAssignments(stored.Text) {
			rescued = append(rescued, Member{found.name, Quote(stored.Text[found.start:found.end])})
		}
		old = rescued.JSON()
	}
	ok := true
	restored := mapSecrets(view, old, secret, func(value, old JSON, secret bool) JSON {
		if !scalarHoldsMask(value, secret) {
			return value
		}
		shown := strings.ReplaceAll(value.Text(), MaskChanged, Mask)
		ok = ok && old != "" && maskScalar(old, "", secret).Text() == shown
		return old
	})
	if restored == view {
		return given, ok
	}
	return Text(restored.Text()), ok
}
