package secret_test

import (
	"strings"
	"testing"

	"docket/domain/secret"
)

func TestAPlainWordInSettingsIsAPasswordAndATypeIsNot(t *testing.T) {
	for text, hidden := range map[string]bool{
		"db:\n  password: sunshine\n  host: db\n": true, "smtp_password: Sunshine\r\n": true, "spring.datasource.password=sunshine": true,
		"  password: string\n": false, "  password: SecretStr\n": false, "Password: entered,\n": false, "password: newPassword\n": false,
		"password: should be long\n": false, "password = entered\n": false, "password: config.value\n": false,
	} {
		if got := secret.New(nil).Redact(text); strings.Contains(got, secret.Redacted) != hidden || strings.Contains(got, "unshine") {
			t.Errorf("%q became %q", text, got)
		}
	}
}
