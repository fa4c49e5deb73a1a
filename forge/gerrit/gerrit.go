// Package gerrit watches changes on Gerrit, through its REST API.
package gerrit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// batchSize keeps a query within Gerrit's limits on terms and address length.
const batchSize = 100

// Configure points conn at the API of the Gerrit whose pages are at root.
func Configure(conn *wire.Conn, root *url.URL) { conn.API = root.JoinPath("/") }

// Client is a forge.Poller for one project.
type Client struct {
	conn *wire.Conn
	repo change.Repo
}

// New returns the client for repo.
func New(conn *wire.Conn, repo change.Repo) *Client { return &Client{conn: conn, repo: repo} }

type changeInfo struct {
	Project         string `json:"project"`
	Number          int    `json:"_number"`
	Branch          string `json:"branch"`
	Subject         string `json:"subject"`
	Status          string `json:"status"`
	WorkInProgress  bool   `json:"work_in_progress"`
	CurrentRevision string `json:"current_revision"`
	Submitted       string `json:"submitted"`
	MoreChanges     bool   `json:"_more_changes"`
}

// Poll implements forge.Poller. Gerrit answers for a hidden change as it does
// for one that does not exist.
func (c *Client) Poll(ctx context.Context, numbers []int) (map[int]change.Request, error) {
	found := map[int]change.Request{}
	for batch := range slices.Chunk(numbers, batchSize) {
		infos, err := c.query(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			if info.Project == c.repo.Project && slices.Contains(batch, info.Number) {
				found[info.Number] = c.request(info)
			}
		}
	}
	if len(found) < len(numbers) && c.conn.Login(ctx) == (wire.Login{}) && c.conn.RequireLogin(ctx) == nil {
		return c.Poll(ctx, numbers) // The person has logged in since, and may see more.
	}
	return found, nil
}

func (c *Client) request(info changeInfo) change.Request {
	ref := c.repo.Ref(info.Number)
	request := change.Request{
		Ref: ref, URL: ref.URL(), Title: info.Subject, State: change.Open, Draft: info.WorkInProgress,
		TargetBranch: info.Branch, Head: info.CurrentRevision,
	}
	switch info.Status {
	case "MERGED":
		request.State, request.MergeCommit = change.Merged, info.CurrentRevision
		request.Ended, _ = time.Parse(time.DateTime, info.Submitted) // In UTC. Without it, the time is unknown.
	case "ABANDONED":
		request.State = change.Closed
	}
	return request
}

func (c *Client) query(ctx context.Context, numbers []int) ([]changeInfo, error) {
	terms := make([]string, len(numbers))
	for i, number := range numbers {
		terms[i] = fmt.Sprintf("change:%d", number)
	}
	query, skip := strings.Join(terms, " OR "), 0
	return wire.All(c.conn, func(int) ([]changeInfo, bool, error) {
		infos, err := c.get(ctx, url.Values{"q": {query}, "o": {"CURRENT_REVISION"}, "S": {strconv.Itoa(skip)}})
		skip += len(infos)
		return infos, len(infos) > 0 && infos[len(infos)-1].MoreChanges, c.conn.ReadError(ctx, err)
	})
}

func (c *Client) get(ctx context.Context, query url.Values) (infos []changeInfo, err error) {
	path := "changes/"
	if c.conn.Login(ctx) != (wire.Login{}) {
		path = "a/changes/" // Elsewhere Gerrit ignores the login.
	}
	body, err := c.conn.Get(ctx, path+"?"+query.Encode())
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte(")]}'")), &infos)
	return infos, err
}
