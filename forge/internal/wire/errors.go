package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"docket/domain"
	"docket/forge"
)

const maxReason = 500

// Fail returns an error of the given kind, with the reason cut to one short line.
func (c *Conn) Fail(kind error, reason string) *forge.Error {
	reason = strings.Join(strings.Fields(reason), " ")
	if len(reason) > maxReason {
		reason = strings.ToValidUTF8(reason[:maxReason], "") + "…"
	}
	return &forge.Error{Kind: kind, Host: c.Host, Reason: domain.OneLine(strings.TrimSuffix(reason, "."))}
}

// Report is Fail for words that came from the forge in a successful reply.
func (c *Conn) Report(ctx context.Context, kind error, words string) *forge.Error {
	return c.Fail(kind, c.Login(ctx).scrub(words))
}

// ReadError returns the cause of a client library's failure to read, or nil.
func (c *Conn) ReadError(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return c.cause(ctx, err, forge.ErrTransient)
}

// WriteError returns the cause of a client library's failure to write, or nil.
func (c *Conn) WriteError(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", c.Fail(forge.ErrUnknownOutcome, "the call was cut short"), ctx.Err())
	}
	return c.cause(ctx, err, forge.ErrUnknownOutcome)
}

func (c *Conn) cause(ctx context.Context, err, unreadable error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*forge.Error](err); ok {
		return failure
	}
	return c.Report(ctx, unreadable, "its reply makes no sense: "+err.Error())
}

// ErrIncomplete is for a reply that decodes but lacks what it must hold.
var ErrIncomplete = errors.New("a required field is missing")

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if failure, ok := errors.AsType[*forge.Error](err); ok {
		return failure.Status
	}
	return 0
}

// Says reports whether the forge's reason for err holds one of the phrases,
// which are in lower case.
func Says(err error, phrases ...string) bool {
	failure, ok := errors.AsType[*forge.Error](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(strings.ToLower(failure.Reason), phrase)
	})
}

// As returns the forge's failure err as one of another kind.
func As(kind, err error) error {
	failure, ok := errors.AsType[*forge.Error](err)
	if !ok {
		return err
	}
	return &forge.Error{Kind: kind, Host: failure.Host, Status: failure.Status, Reason: failure.Reason}
}

// lost returns the kind of failure for a call that got no usable answer.
func lost(mayHaveWritten bool) error {
	if mayHaveWritten {
		return forge.ErrUnknownOutcome
	}
	return forge.ErrTransient
}

func (c *Conn) classify(req *http.Request, resp *http.Response, body []byte, login Login) error {
	status := resp.StatusCode
	failure := c.Fail(forge.ErrRefused, login.scrub(cmp.Or(reason(body), fmt.Sprintf("%s (HTTP %d)", http.StatusText(status), status))))
	forbidden := status == http.StatusForbidden
	switch {
	case status == http.StatusTooManyRequests,
		forbidden && (exhausted(resp.Header) || retryAfter(resp.Header) > 0 || Says(failure, "rate limit")):
		failure = c.RateLimited(failure.Reason, resp.Header, login)
	case status == http.StatusUnauthorized,
		forbidden && (!writes(req) || Says(failure, "not accessible", "scope")):
		failure.Kind, failure.Hint = forge.ErrAuth, c.LoginHint
		if login.Source != "" {
			failure.Reason += " (the token came from " + login.Source + ")"
		}
	case status == http.StatusNotFound, status == http.StatusGone:
		failure.Kind, failure.Hint = forge.ErrNotFound, "Check the name, and that your login can see it"
		if login == (Login{}) {
			failure.Hint = "If it is private, log in. " + c.LoginHint
		}
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		failure.Kind, failure.Wait = lost(writes(req)), min(retryAfter(resp.Header), maxWait)
	}
	failure.Status = status
	return failure
}

// reason finds the forge's words in the body of a failed reply. A page of
// HTML has none.
func reason(body []byte) string {
	var reply map[string]any
	if json.Unmarshal(body, &reply) == nil {
		return words([]any{reply["message"], reply["errors"], reply["error"], reply["error_description"]})
	}
	if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
		return text
	}
	return ""
}

// words flattens the strings, lists and objects in which forges give reasons.
func words(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		return v
	case []any:
		for _, item := range v {
			parts = append(parts, words(item))
		}
	case map[string]any:
		if message := words(v["message"]); message != "" {
			return message
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+" "+words(v[key]))
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
