package secrets

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Names are compared in lower case, and without separators.
var (
	// Each ASCII name of a secret holds one of secretStems, so most other names are ruled out quickly.
	secretStems = strings.Fields("pas pw psw secret token cred auth cookie key sk jwt bearer mima miy ling siyao")

	// secretEndings mark a secret whatever stands before them. Matching the end spares "tokenizer" and "max_tokens".
	secretEndings = strings.Fields(`
		password passwords passwd pwd passphrase passcode passkey pasword passwrd psw pswd
		secret secrets token credential credentials creds authorization cookie jwt bearer aksk
		apikey apikeys appkey accesskey authkey secretkey privatekey privkey signkey signingkey encryptkey encryptionkey
		aeskey sslkey tlskey sshkey clientkey masterkey keymaterial
		mima miyao miyue kouling lingpai siyao
		密码 密碼 密钥 秘钥 密鑰 金鑰 密匙 秘匙 私钥 私鑰 口令 令牌 凭据 凭证 授权码`)

	// secretAfter lists words that name a secret only after certain others. Alone, "key" is usually a store key.
	secretAfter = map[string][]string{
		"key": strings.Fields(`account admin cipher crypto decrypt decryption des enc hmac jwt licence license pri
			rsa shared sm subscription`),
		"sk": strings.Fields("ak ali aliyun api app aws bos cos minio obs oss s secret"),
	}

	// secretUnlessAfter lists words that name a secret, as in redisPass and requirepass, except after certain others.
	secretUnlessAfter = map[string][]string{
		"pass": strings.Fields(`all audit backward band boarding by check com day double encom exam filter first forward
			has high is last low mountain multi no not one over per quality render review season second single sur third
			tres two under verify`),
		"pw":   {"i"}, // inverse propensity weight
		"auth": strings.Fields("enable face has is name need needs no o real require requires skip use"),
	}

	// variantWords may follow a secret's name, as in secret_key_base and tokenValue.
	variantWords = strings.Fields(`b backup bak base dev enc encrypted hex master new old pem plain prod slave staging
		str string test value`)

	// passwordFacts end the names of facts about a password.
	passwordFacts = strings.Fields(`age changed cnt column count days errors expiry field file len length path policy
		rate required strength time times type url`)

	// ordinaryEndings have the letters of a secret's name, and another meaning.
	ordinaryEndings = strings.Fields(`designkey assignkey passwordless
		bostoken clstoken eostoken padtoken septoken unktoken`)

	addressEndings = strings.Fields(`dsn url urls uri uris conn connection connstr connectionstring addr address
		addresses host hosts server servers endpoint proxy db database datasource jdbc mysql redis 地址 连接串`)
)

func hasAnySuffix(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// lettersOf returns a name's letters, in lower case.
func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// wordsOf splits a name at what is not a letter, and before a capital that starts a word.
func wordsOf(name string) []string {
	var words []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters := []rune(part)
		start := 0
		for i := 1; i < len(letters); i++ {
			beforeLower := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || beforeLower) {
				words = append(words, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}

// SoundsSecret reports whether a name is made like a secret's. Some such names, as eos_token and
// password_length, are ordinary; [IsSecretName] leaves those out.
func SoundsSecret(name string) bool {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		name = width.Fold.String(name) // a Chinese keyboard may give full-width letters
	} else if !containsAny(lettersOf(name), secretStems) {
		return false
	}
	subject, note, hasNote := strings.Cut(name, "(") // as in "password (production)"
	if hasNote && !strings.Contains(note, "(") && SoundsSecret(subject) {
		return true
	}
	words := wordsOf(name)
	for len(words) > 1 && slices.Contains(variantWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	letters := strings.Join(words, "")
	switch {
	case letters == "":
		return false
	case letters == "sk", hasAnySuffix(letters, secretEndings), strings.HasPrefix(letters, "password"):
		return true
	case strings.Contains(letters, "password"):
		return !isAboutAPassword(words)
	}
	return endsInShortSecretWord(words)
}

func endsInShortSecretWord(words []string) bool {
	for ending, secretOnes := range secretAfter {
		if before, ok := wordBefore(words, ending); ok {
			return slices.Contains(secretOnes, before)
		}
	}
	for ending, ordinaryOnes := range secretUnlessAfter {
		if before, ok := wordBefore(words, ending); ok {
			return !slices.Contains(ordinaryOnes, before) && !strings.HasSuffix(words[len(words)-1], "bypass")
		}
	}
	return false
}

// wordBefore returns "redis" for the ending "pass", both in redis_pass and in redispass.
func wordBefore(words []string, ending string) (before string, endsSo bool) {
	before, endsSo = strings.CutSuffix(words[len(words)-1], ending)
	if before == "" && len(words) > 1 {
		before = words[len(words)-2]
	}
	return before, endsSo
}

func isAboutAPassword(words []string) bool {
	return len(words) > 1 && slices.Contains(passwordFacts, words[len(words)-1])
}

// onlySoundsSecret reports whether a name that sounds secret is an ordinary one.
func onlySoundsSecret(name string) bool {
	words := wordsOf(name)
	if isAboutAPassword(words) {
		return true
	}
	lastWord := words[len(words)-1]
	lastTwo := strings.Join(words[max(0, len(words)-2):], "")
	return slices.Contains(ordinaryEndings, lastWord) || slices.Contains(ordinaryEndings, lastTwo)
}

// IsSecretName reports whether a single value under the name is a secret.
func IsSecretName(name string) bool { return SoundsSecret(name) && !onlySoundsSecret(name) }

// IsAddressName reports whether a name says that its value is for connecting to something.
func IsAddressName(name string) bool { return hasAnySuffix(lettersOf(name), addressEndings) }
