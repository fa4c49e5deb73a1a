package secret

import "strings"

// shape is a form of credential that gitleaks' rules lack, or know only whole
// and at its exact length. Text is often cut short before Docket sees it.
type shape struct {
	id, keywords string
	// pattern has the secret as its first group, if it has groups.
	pattern string
	// reach is how far it extends beyond its line.
	reach int
	grade func(secret string) grade
}

const (
	privateKey = "private-key"
	keyLabel   = `[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
	keyLine    = `[A-Za-z0-9+/]{32,}=*`
	keyReach   = 8 << 10
)

func shapes() (all []rule) {
	for _, s := range []shape{
		{"url-user", "://", `(?i)https?://([^\s/?#"'<>]+)@`, 0, gradeUser},
		{"url-password", "://", `://[^\s/:@]*:([^\s/?#"'<>]+)@`, 0, gradePassword},
		{"github-pat", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}`, 0, gradeShaped},
		{"gitlab-pat", "glpat- gloas- gldt- glrt- glcbt- glptt-", `gl(?:pat|oas|dt|rt|cbt|ptt)-[\w.-]{19,}\w`, 0, gradeShaped},
		{"vendor-token", "xox npm_ akia asia aiza hf_", `xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{36}|\bhf_[A-Za-z0-9]{34}\b|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}`, 0, gradeShaped},
		{"model-api-key", "sk-", `(?:^|[^\w-]|(?m:^)-)(sk-(?:(?:ant|proj|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))`, 0, gradeShaped},
		{"slack-webhook-url", "hooks.slack.com", `hooks\.slack\.com/services/([A-Za-z0-9/]{30,})`, 0, gradeShaped},
		{"jwt", "eyj", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+`, 0, gradeShaped},
		{"auth-header", "authorization bearer", `(?i)(?:authorization["']?\]? *[:=,] *["']?(?:bearer|token|basic)|["'` + "`" + `]bearer) +([\w.~+/=-]{8,})`, 0, gradeToken},
		{"auth-header", "private-token:", `(?i)private-token: *([\w.~+/=-]{16,})`, 0, gradeToken},
		{"variable", "token= secret= password= api_key=", `(?:TOKEN|SECRET|PASSWORD|API_KEY|_token)=["']?([\w.~+/-]{8,})`, 0, doubt},
		{"cookie", "cookie:", `(?i)cookie:.*?(?:sess|sid|auth|token|jwt)[\w.-]*=([\w.%+/=:-]{16,})`, 0, gradeToken},
		{"basic-auth", "auth( auth=(", `(?i)auth=?\( *["'][^"'\n]+["'], *["']([^"'\n]+)["']`, 0, gradePassword},
		{"sql-password", "identified password", `(?i)\b(?:(?:user|role) [^'\n]{1,80} password|identified (?:with \w+ )?by) +\\?'([^'\\\n]+)`, 0, gradePassword},
		{"netrc-password", "login", `\bmachine\s+\S+\s+login\s+\S+\s+password\s+([^\s"'\\]+)`, 200, gradePassword},
		{"kubernetes-secret-yaml", "kind:", `kind: *Secret\r?\n(?:.?[ a-z].*\n){0,12}?.?(?:data|stringData):\r?\n((?:[ +-]? +\S.*\n?)+)`, keyReach, gradeEntries},
		{"kubernetes-secret-yaml", "kind:", `data:\r?\n((?:[ +-]? +\S.*\n)+).?kind: *Secret\r?\n`, keyReach, gradeEntries},
		{privateKey, "private key", `-----BEGIN ` + keyLabel + `(?s:[^-]{0,4}(?:Proc-Type|Version|Comment):.{0,160}?|[^-]{0,40}?-?)` + keyLine +
			`(?s:.{0,40}?` + keyLine + `)*(?s:.{0,80}?-----END ` + keyLabel + `|\s+[+-]?[A-Za-z0-9+/=]+(?m:$))?`, keyReach, gradeShaped},
		{privateKey, "private key", `(?s:` + keyLine + `.{0,12}?)+(?s:[\w+/=\s\\-]{0,50}?)-----END ` + keyLabel, keyReach, gradeShaped},
		{privateKey, "private key", `-----BEGIN ` + keyLabel + `[\w+/=\s\\-]+?(?:-----END ` + keyLabel + `|$)`, keyReach, doubt},
	} {
		all = append(all, s.rule())
	}
	return all
}

func (p shape) rule() rule {
	pattern, keywords := lazy(p.pattern), strings.Fields(p.keywords)
	if p.id == privateKey {
		keywords = []string{p.keywords}
	}
	return rule{keywords, func(s *scan, at int) int {
		return s.eachMatch(pattern(), at, p.reach, func(groups []int) {
			secret := firstGroup(groups)
			s.report(p.id, secret, span{groups[0], groups[1]}, p.grade(secret.in(s.text)))
		})
	}}
}

func doubt(string) grade { return sample }

// gradeEntries judges lines of the form "name: value" by the best of their values.
func gradeEntries(entries string) (best grade) {
	for line := range strings.Lines(entries) {
		_, value, _ := strings.Cut(line, ":")
		best = max(best, gradeOf(strings.Trim(value, " \"'\r\n"), token))
	}
	return best
}

func gradeToken(secret string) grade {
	if g := gradeOf(secret, token); g != plain || len(secret) >= 16 {
		return g
	}
	return blank
}

func gradePassword(secret string) grade { return gradeOf(secret, password) }

// gradeUser judges the user information of a web address, which is a token if
// it has no password.
func gradeUser(info string) grade {
	user, pass, _ := strings.Cut(info, ":")
	if len(user) >= 20 {
		return max(gradeOf(user, token), gradePassword(pass))
	}
	return max(min(gradeOf(user, token), plain), gradePassword(pass))
}

// gradeShaped judges what its shape alone shows to be a secret.
func gradeShaped(secret string) grade {
	if len(secret) < 200 && filler().MatchString(secret) || isReadable(secret) && strings.ContainsAny(secret, "-_") && !hasDigit(secret) {
		return sample
	}
	return genuine
}
