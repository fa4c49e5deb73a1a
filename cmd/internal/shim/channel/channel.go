// Package channel is the sidecar's side of the shims: it puts them in place and
// answers their questions.
package channel

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"

	"docket/cmd/internal/shim"
	"docket/eventstore/lock"
)

// Channel is the sidecar's end of a session's shims. They are on the PATH twice,
// so that deleting either folder lets no script through: in one that outlasts the
// session and then refuses writes, and in a private one beside the socket.
type Channel struct {
	// Env, given to agent.Toolbox.SetEnv, puts the shims first on the PATH.
	Env     map[string]string
	Session shim.Session

	// getenv reads the session's environment.
	getenv func(string) string
	// lasting is empty, with the cause in trouble, if no such folder could be had.
	lasting, private string
	trouble          error
	claim            *lock.Lock
	connections      chan net.Conn
	closed           chan struct{}

	mu       sync.Mutex
	listener *net.UnixListener
}

// Open creates, below parent, the shims of a session whose environment is getenv's.
func Open(parent string, session shim.Session, getenv func(string) string) (c *Channel, err error) {
	c = &Channel{getenv: getenv, connections: make(chan net.Conn), closed: make(chan struct{})}
	if c.private, err = privateFolder(); err != nil {
		return nil, err
	}
	c.lasting, c.claim, c.trouble = claimFolder(parent)
	session.Socket, session.Process = filepath.Join(c.private, "ask"), os.Getpid()
	session.Folders, session.Env = c.folders(), shim.UsersVariables(getenv)
	if c.lasting != "" {
		err = makeOwn(c.lasting)
	}
	if err == nil {
		c.Session = session.WithMirror(getenv)
		c.Env, err = c.Session.Enter(getenv), c.build()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Channel) folders() []string {
	if c.lasting == "" {
		return []string{c.private}
	}
	return []string{c.lasting, c.private}
}

func (c *Channel) build() error {
	file, running, err := binaries()
	if err == nil {
		err = c.populate(c.private, running)
	}
	if err == nil && !exists(c.Session.Socket) {
		err = c.listen()
	}
	own := false
	if err == nil && c.lasting != "" {
		// Another session may have claimed it since it was deleted, and then keeps it whole.
		own, err = c.claim.Try()
	}
	if own {
		err = c.populate(c.lasting, file)
	}
	if err == nil && c.Session.Mirror != "" && !exists(c.Session.Mirror) {
		c.Session.WithMirror(c.getenv) // It gets the same name.
	}
	return err
}

func (c *Channel) listen() error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: c.Session.Socket, Net: "unix"})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false) // By then the name may be its successor's.
	if c.listener != nil {
		_ = c.listener.Close() // Nobody can reach it.
	}
	c.listener = listener
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			select {
			case c.connections <- conn:
			case <-c.closed:
				_ = conn.Close()
			}
		}
	}()
	return nil
}

// Repair puts back whatever of the shims has been deleted, and names the first such thing.
func (c *Channel) Repair() (missing string, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listener == nil {
		return "", nil
	}
	for _, path := range []string{c.Session.Socket, c.private + "/git", c.folders()[0] + "/git", c.folders()[0] + "/" + shim.SessionFile} {
		if !exists(path) {
			if err := c.build(); err != nil || exists(path) {
				return path, err
			}
		}
	}
	return "", c.trouble
}

// Serve answers questions until ctx ends, and then closes the channel.
func (c *Channel) Serve(ctx context.Context, judge Judge) error {
	var conversations sync.WaitGroup
	defer conversations.Wait()
	for {
		select {
		case conn := <-c.connections:
			conversations.Go(func() { converse(ctx, conn, judge) })
		case <-ctx.Done():
			return c.Close()
		}
	}
}

// Close stops listening. The lasting folder stays, for the next session.
func (c *Channel) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.closed)
	if c.listener != nil {
		err, c.listener = c.listener.Close(), nil
	}
	if c.claim != nil {
		c.claim.Release()
	}
	return errors.Join(err, os.RemoveAll(c.private))
}
