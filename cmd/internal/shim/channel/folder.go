package channel

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"docket/cmd/internal/shim"
)

const startup = `if shopt -q login_shell; then PATH="$` + shim.Marker + `:$PATH"; fi` + "\n"

// Channel is the sidecar's end of a session's shims. Closing it leaves them in
// place, so that a script which outlives the session has its writes refused.
type Channel struct {
	// Env, given to Host.SetEnv, puts the shims first on the PATH.
	Env map[string]string

	listener net.Listener
}

// Open creates, below parent, the shims of a session that works in dir.
func Open(parent, dir string, lenient bool) (*Channel, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(parent, shim.FolderPrefix)
	if err != nil {
		return nil, err
	}
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	c := &Channel{listener: listener, Env: map[string]string{
		shim.Marker: folder,
		"PATH":      folder + ":$PATH",
	}}
	if os.Getenv(shim.StartupVariable) == "" { // The user's own comes first.
		c.Env[shim.StartupVariable] = shim.StartupValue
	}
	if err := populate(folder, shim.Session{Socket: listener.Addr().String(), Dir: dir, Lenient: lenient}); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// listen opens a socket that only the user can reach.
func listen() (net.Listener, error) {
	parent := os.TempDir()
	if len(parent) > 70 { // A socket's path holds about 100 bytes.
		parent = "/tmp"
	}
	private, err := os.MkdirTemp(parent, "docket-")
	if err != nil {
		return nil, err
	}
	return net.Listen("unix", filepath.Join(private, "ask"))
}

func populate(folder string, s shim.Session) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, program := range shim.Programs {
		// A script that checks for gh must not find one that is not there.
		if _, missing := exec.LookPath(program); missing == nil {
			err = errors.Join(err, os.Symlink(self, filepath.Join(folder, program)))
		}
	}
	content, _ := json.Marshal(s) // It holds only strings.
	return errors.Join(err, os.WriteFile(filepath.Join(folder, shim.SessionFile), content, 0o600),
		os.WriteFile(filepath.Join(folder, shim.StartupFile), []byte(startup), 0o600))
}

// Close stops listening.
func (c *Channel) Close() error {
	return errors.Join(c.listener.Close(), os.RemoveAll(filepath.Dir(c.listener.Addr().String())))
}
