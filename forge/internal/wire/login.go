package wire

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"docket/forge"
)

// Login is a credential. The zero Login is anonymous.
type Login struct {
	// Authorization is the value of that header.
	Authorization string
	// Secret is the token or password.
	Secret string
	// Source says where it was found, such as "$GH_TOKEN".
	Source string
}

// Bearer returns the login for a token, or the zero Login if there is none.
func Bearer(token, source string) Login {
	token = strings.TrimSpace(token)
	if token == "" {
		return Login{}
	}
	return Login{Authorization: "Bearer " + token, Secret: token, Source: source}
}

// Basic returns the login for a password, or the zero Login if there is none.
func Basic(user, password, source string) Login {
	if password == "" {
		return Login{}
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	return Login{Authorization: "Basic " + encoded, Secret: password, Source: source}
}

// scrub removes the credential from text that a server may have echoed.
func (l Login) scrub(text string) string {
	if l.Secret == "" {
		return text
	}
	_, sent, _ := strings.Cut(l.Authorization, " ")
	return strings.NewReplacer(sent, "[redacted]", l.Secret, "[redacted]").Replace(text)
}

// Login returns the credential, which is looked up once and kept until the
// forge turns it down.
func (c *Conn) Login(ctx context.Context) Login {
	c.loginMu.Lock()
	defer c.loginMu.Unlock()
	if c.FindLogin == nil {
		return Login{}
	}
	if c.login == nil {
		found := c.FindLogin(ctx)
		if ctx.Err() != nil {
			return found
		}
		c.login = &found
	}
	return *c.login
}

// RequireLogin fails with forge.ErrAuth unless a credential can be found.
func (c *Conn) RequireLogin(ctx context.Context) error {
	if c.Login(ctx) == (Login{}) && c.renewLogin(ctx) == (Login{}) {
		return &forge.Error{Kind: forge.ErrAuth, Host: c.Host, Reason: "Docket has no token for this host", Hint: c.LoginHint}
	}
	return nil
}

func (c *Conn) renewLogin(ctx context.Context) Login {
	c.loginMu.Lock()
	c.login = nil
	c.loginMu.Unlock()
	return c.Login(ctx)
}

// loginMayHelp reports whether another credential could end the failure.
// Forges tell a stranger that a private repository does not exist.
func loginMayHelp(err error, used Login) bool {
	return errors.Is(err, forge.ErrAuth) || used == Login{} && (errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrRateLimited))
}
