package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/shim/relay"
)

// door is the socket through which hooks come.
type door struct {
	*net.UnixListener
	path string
	file os.FileInfo
}

func openDoor(folder, name string) (d *door, err error) {
	d = &door{path: filepath.Join(folder, name)}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	_ = os.Remove(d.path) // A sidecar that was killed leaves it.
	if err := relay.Inside(folder, func() (err error) {
		d.UnixListener, err = net.ListenUnix("unix", &net.UnixAddr{Name: name, Net: "unix"})
		return err
	}); err != nil {
		return nil, fmt.Errorf("listen for hooks in %s: %w", folder, err)
	}
	d.SetUnlinkOnClose(false)
	d.file, _ = os.Stat(d.path)
	return d, nil
}

// inPlace is false once the socket has been deleted, or has gone to a successor.
func (d *door) inPlace() bool {
	now, _ := os.Stat(d.path)
	return os.SameFile(now, d.file)
}

func (d *door) close() error {
	if d.inPlace() {
		_ = os.Remove(d.path) // only tidying
	}
	return d.Close()
}

// listen does nothing while the socket is there.
func (s *server) listen(request sdk.Request, d *dialect, key string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key == "" || strings.ContainsRune(key, filepath.Separator) {
		return fmt.Errorf("%q is no session's id", key)
	} else if s.door != nil && s.door.inPlace() || s.life.Err() != nil {
		return nil
	}
	opened, err := openDoor(s.Folder, d.Name+"-"+key)
	if err != nil {
		return err
	}
	if s.door != nil {
		_ = s.door.Close() // Nobody can reach it.
	}
	s.door, s.dialect = opened, d
	s.client, _ = request.GetSession().(*sdk.ServerSession)
	s.conversations.Go(func() {
		sweep(s.Folder, time.Now().AddDate(0, 0, -30))
		for conn, err := opened.Accept(); err == nil; conn, err = opened.Accept() {
			s.conversations.Go(func() { s.converse(conn) })
		}
	})
	return nil
}

// sweep deletes what sidecars that were killed long ago have left.
func sweep(folder string, cutoff time.Time) {
	entries, _ := os.ReadDir(folder) // Tidying can wait for another day.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) {
			if conn, err := relay.Dial(folder, strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))); err == nil {
				_ = conn.Close() // It lives.
			} else {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}

// converse answers one hook. Without an answer, the hook decides as if there were no sidecar.
func (s *server) converse(conn net.Conn) {
	ctx, hangUp := context.WithCancel(s.life)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	in := bufio.NewReader(io.LimitReader(conn, 2*relay.MaxInput))
	want, e, err := readMessage(in)
	if err != nil {
		return
	}
	go func() { // The agent kills a hook that it has given up, which withdraws its dialog.
		_, _ = in.ReadByte()
		hangUp()
	}()
	if answer, err := s.answer(ctx, want, e); err == nil {
		_, _ = conn.Write(append(answer, 0)) // The hook may be gone.
	} else if current := s.session(); current != nil {
		current.engine.Log().Error("a hook failed", "event", e.Name, "error", err)
	}
}

func readMessage(in *bufio.Reader) (want string, e *event, err error) {
	var fields []string
	for len(fields) < 3 || fields[len(fields)-1] != "" {
		field, err := in.ReadString(0)
		if err != nil {
			return "", nil, err
		}
		fields = append(fields, field[:len(field)-1])
	}
	if e, err = readEvent([]byte(fields[1])); err == nil {
		e.env = fields[2 : len(fields)-1]
	}
	return fields[0], e, err
}

func (s *server) answer(ctx context.Context, want string, e *event) (_ []byte, err error) {
	defer engine.Recover(e.Name, &err)
	if want == relay.Probe {
		if s.session() == nil {
			return nil, errors.New("no hook of the plugin's has come")
		}
		return []byte(relay.Serving), nil
	}
	current, err := s.sessionOf(e)
	if err != nil {
		return nil, err
	} else if want == relay.Await {
		return current.awaitWake(ctx), nil
	}
	if out := current.handle(ctx, e); out != (output{}) {
		return json.Marshal(out)
	}
	return nil, nil
}
