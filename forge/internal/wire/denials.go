package wire

import (
	"context"
	"errors"
	"net/http"
	"time"

	"docket/forge"
)

// denialLife is how long a read that was denied is not tried again. Each try
// spends quota and has the login looked up anew.
const denialLife = 10 * time.Minute

type denial struct {
	what  string
	login Login
}

// Denied reports whether the forge said that the thing is not for this login to see, or absent.
func Denied(err error) bool {
	return errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrAuth) && Status(err) == http.StatusForbidden
}

// IfAllowed makes a read that Docket can do without, and reports whether it was allowed.
func (c *Conn) IfAllowed(ctx context.Context, what string, read func() error) (bool, error) {
	key := denial{what, c.Login(ctx)}
	if until, ok := c.denials.Load(key); ok && c.now().Before(until.(time.Time)) {
		return false, nil
	}
	err := read()
	if Denied(err) {
		c.denials.Store(key, c.now().Add(denialLife))
		return false, nil
	}
	return err == nil, err
}
