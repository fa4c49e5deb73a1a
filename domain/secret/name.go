package secret

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// kind is the sort of credential that a variable, a field or an option is named for.
type kind int

const (
	harmless kind = iota
	// A token is made by a machine, and a password may be anything.
	token
	password
)

const (
	// secretKeys are the words that make a key a secret, and openKeys those that make it none.
	secretKeys = "api app access account admin auth client deploy encryption hmac jwt license master private secret service signing"
	openKeys   = "cache issue jira ticket project idempotency partition sort primary foreign row object storage " +
		"translation dedup routing public pub publishable site config"
	// qualifiers may follow the word that says what a name stands for.
	qualifiers = "prod production dev staging live test value data base base64 b64 hex string new old"
	// descriptions, as a name's last word, say that it is about a secret and not the secret.
	descriptions = "name file path dir hash digest checksum fingerprint sha commit version type"
)

func kindOf(name string) kind {
	before, last := ending(name)
	switch {
	case strings.Contains(strings.ToLower(name), "publickey"):
		return harmless
	case strings.HasSuffix(last, "password"), argv.In(last, "passwd passphrase sshpass storepass keypass"):
		return password
	case argv.In(last, "pass pwd") && (before != "" || name == last || name[0] == '-'):
		return password
	case last == "key" && argv.In(before, secretKeys), argv.In(last, "apikey secretkey accesskey auth credential credentials"):
		return token
	case strings.HasSuffix(last, "secret"), strings.HasSuffix(last, "token") && !argv.In(before, "page next csrf public"):
		return token
	}
	return harmless
}

// ending returns the last two words of a name that are no qualifiers.
func ending(name string) (before, last string) {
	for _, word := range words(name) {
		stem := strings.TrimRight(word, "0123456789")
		if stem != "" && !argv.In(word, qualifiers) {
			before, last = last, stem
		}
	}
	return before, last
}

// isOpen reports whether a name that mentions a key or a secret holds none.
func isOpen(name string) bool {
	before, last := ending(name)
	return last == "key" && argv.In(before, openKeys) || argv.In(last, descriptions) || strings.Contains(strings.ToLower(name), "publickey")
}

// namesSomeKey reports whether a variable such as MAILGUN_KEY may hold a secret.
func namesSomeKey(name string) bool { return strings.HasSuffix(name, "_KEY") && !isOpen(name) }

// holdsSecret reports whether an environment variable's value should be looked
// for everywhere. It passes over the key of a ticket, and passwords such as
// "postgres" that are ordinary words wherever else they appear.
func holdsSecret(name, value string) bool {
	upper := strings.ToUpper(name)
	mentions := func(word string) bool { return strings.Contains(upper, word) }
	switch {
	case strings.HasSuffix(upper, "TOKEN"):
		return true
	case len(value) < 16 && !hasDigit(value):
		return false
	case kindOf(name) != harmless:
		return true
	}
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY", "APIKEY"}, mentions) && !isOpen(name) && !ticket().MatchString(value)
}

var ticket = lazy(`^[A-Z][A-Z0-9]{1,15}-\d{1,7}$`)
