package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"docket/forge/internal/wire"
)

// keptUnused is how long a reply is kept that nobody asks for. A bound on their
// number would make every call cost quota once there are enough requests to follow.
const keptUnused = time.Hour

// cached is what Docket needs from a reply, which is a small part of it.
type cached struct {
	etag  string
	value any
	more  bool
	used  time.Time
}

// get reads path and converts the reply. It always asks GitHub, but with the
// last reply's ETag, so that an unchanged answer spends no quota. Callers must
// not modify the result.
func get[Reply, T any](ctx context.Context, c *Client, path string, convert func(*Reply) (T, error)) (value T, more bool, err error) {
	req, err := c.api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return value, false, c.conn.ReadError(ctx, err)
	}
	key := fmt.Sprintf("%T %s", value, path)
	c.mu.Lock()
	last, known := c.cache[key]
	c.mu.Unlock()
	if known {
		req.Header.Set("If-None-Match", last.etag)
	}
	var reply *Reply
	resp, err := c.api.Do(ctx, req, &reply)
	if known && resp != nil && resp.StatusCode == http.StatusNotModified {
		c.remember(key, last)
		return last.value.(T), last.more, nil
	}
	if err == nil && reply == nil {
		err = wire.ErrIncomplete // go-github takes an empty reply for an empty list.
	}
	if err == nil {
		value, err = convert(reply)
	}
	if err != nil {
		return value, false, c.conn.ReadError(ctx, err)
	}
	c.remember(key, cached{etag: resp.Header.Get("ETag"), value: value, more: resp.NextPage != 0})
	return value, resp.NextPage != 0, nil
}

func (c *Client) remember(key string, reply cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply.used = time.Now()
	if reply.used.Sub(c.swept) > keptUnused {
		maps.DeleteFunc(c.cache, func(_ string, old cached) bool { return reply.used.Sub(old.used) > keptUnused })
		c.swept = reply.used
	}
	if reply.etag != "" {
		c.cache[key] = reply
	}
}

const pageSize = 100

// pages reads a list page by page.
func pages[Reply, T any](ctx context.Context, c *Client, path string, convert func(*Reply) ([]T, error)) wire.Pager[T] {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return func(page int) ([]T, bool, error) {
		items, more, err := get(ctx, c, fmt.Sprintf("%s%sper_page=%d&page=%d", path, separator, pageSize, page), convert)
		// A full page keeps its ETag when another comes to follow it.
		return items, more || len(items) == pageSize, err
	}
}

// optionalList reads a whole list, and reports whether the token may read such things as what.
func optionalList[Reply, T any](ctx context.Context, c *Client, what, path string, convert func(*Reply) ([]T, error)) (items []T, allowed bool, err error) {
	allowed, err = c.conn.IfAllowed(ctx, what, func() (err error) {
		items, err = wire.All(c.conn, pages(ctx, c, path, convert))
		return err
	})
	return items, allowed, err
}

// each makes a converter of lists from a converter of items.
func each[Item, T any](convert func(*Item) (T, error)) func(*[]Item) ([]T, error) {
	return func(items *[]Item) ([]T, error) {
		converted := make([]T, len(*items))
		for i := range *items {
			var err error
			if converted[i], err = convert(&(*items)[i]); err != nil {
				return nil, err
			}
		}
		return converted, nil
	}
}
