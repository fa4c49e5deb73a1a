package rules

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain/policy"
	"docket/eventstore"
	"docket/eventstore/lock"
)

// file is config.toml or a working copy's .docket.toml.
type file struct {
	path string
	log  *engine.Stream[policy.Rulebook, policy.RulebookCommand]
	// content is what was last noted, and rules are what the log then had.
	content []byte
	rules   []policy.Rule
	seen    bool
}

func (f *Files) file(path string) *file {
	if f.known[path] == nil {
		var scope eventstore.Scope
		if path != f.engine.Paths.Config {
			scope.Repo = filepath.Dir(path)
		}
		f.known[path] = &file{path: path, log: engine.Open(f.engine, policy.Rulebooks, path, scope)}
	}
	return f.known[path]
}

// inForce writes nothing. Beside an error it returns what the file last forbade.
func (f *Files) inForce(ctx context.Context, path string) ([]policy.Rule, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	book, logErr := f.load(ctx, f.file(path))
	rules, err := f.read(path)
	if err != nil {
		return policy.Tightening(book.InForce()), err
	} else if logErr != nil { // It may hold some of them back.
		return policy.Tightening(rules), nil
	}
	changed := !slices.EqualFunc(rules, book.Rules, policy.Rule.Equal)
	return policy.SeeRules{Rules: rules, ByAgent: changed && f.calls().Held()}.After(book).InForce(), nil
}

func (f *Files) load(ctx context.Context, file *file) (policy.Rulebook, error) {
	if !f.engine.HasLog() {
		return policy.Rulebook{}, nil
	}
	return file.log.Load(ctx)
}

func (f *Files) read(path string) ([]policy.Rule, error) {
	if path == f.engine.Paths.Config {
		config, err := settings.ReadConfig(path)
		return config.Rules, err
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return settings.ParseProject(path, content)
}

// calls is shared by every call of an agent that is in progress on this machine.
func (f *Files) calls() *lock.Lock { return lock.Shared(f.engine.LockPath("calls", "")) }

// Watch adds a working tree's file to those that Note looks at.
func (f *Files) Watch(top string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.file(filepath.Join(top, settings.ProjectFile))
}

// Call records the files as the person has left them. From then until end is
// called, whatever changes them counts as the agent.
func (f *Files) Call(ctx context.Context) (end func(), err error) {
	_, err = f.Note(ctx, false)
	call := f.calls()
	return call.Release, errors.Join(err, call.Wait(ctx))
}

// Note records what has changed in the files, and returns the paths of those
// that have. The change is the agent's if it is suspected, or if a call is in progress.
func (f *Files) Note(ctx context.Context, suspect bool) (changed []string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.file(f.engine.Paths.Config)
	for _, path := range slices.Sorted(maps.Keys(f.known)) {
		file := f.known[path]
		content, _ := os.ReadFile(path) // read says what is wrong, when a rule is needed
		if file.seen && bytes.Equal(content, file.content) && slices.EqualFunc(file.rules, file.log.State().Rules, policy.Rule.Equal) {
			continue
		}
		rules, unreadable := f.read(path)
		if unreadable == nil && (len(rules) > 0 || f.engine.HasLog()) {
			if _, _, err := file.log.Do(ctx, policy.SeeRules{Rules: rules, ByAgent: suspect || f.calls().Held()}); err != nil {
				return changed, err
			}
			changed = append(changed, path)
		}
		file.content, file.rules, file.seen = content, file.log.State().Rules, true
	}
	return changed, nil
}

// Held returns, by path, the loosenings that wait for the person's yes.
func (f *Files) Held(ctx context.Context) (map[string]policy.Loosening, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	held := map[string]policy.Loosening{}
	for path, file := range f.known {
		book, err := f.load(ctx, file)
		if err != nil {
			return nil, err
		} else if !book.Held.Empty() {
			held[path] = book.Held
		}
	}
	return held, nil
}

// Accept records the person's yes to the loosening that they were shown.
func (f *Files) Accept(ctx context.Context, path string, shown policy.Loosening) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _, err := f.file(path).log.Do(ctx, policy.AcceptRules{Shown: shown})
	return err
}
