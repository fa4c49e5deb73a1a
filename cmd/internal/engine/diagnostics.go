package engine

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
)

const (
	// diagnosticsSize is where the file is set aside as NAME.1, in place of the one before.
	diagnosticsSize = 1 << 20
	// longestValue keeps one entry from pushing out the rest.
	longestValue = 2000
)

// Log returns the diagnostic log, for trouble that Docket works around or only
// mentions in passing. Entries are redacted, and nothing reads them back.
func (e *Engine) Log() *slog.Logger { return e.log() }

func (e *Engine) newLog() *slog.Logger {
	clean := func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
			return attr
		}
		return slog.String(attr.Key, fmt.Sprintf("%.*s", longestValue, e.Redact(attr.Value.String())))
	}
	handler := slog.NewTextHandler(sharedFile(e.Paths.Diagnostics()), &slog.HandlerOptions{ReplaceAttr: clean})
	return slog.New(handler).With("pid", os.Getpid())
}

// sharedFile is a path that many processes append to. It is opened for each
// entry, so it follows another process's rotation and outlives its folder.
type sharedFile string

func (f sharedFile) Write(entry []byte) (int, error) {
	path := string(f)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(entry)) > diagnosticsSize {
		_ = os.Rename(path, path+".1") // another process may have been first
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(entry)
	return n, errors.Join(err, file.Close())
}
