// Package engine connects the domain's rules to the world: load a stream,
// decide, append, and only then act. It knows no agent and no feature.
package engine

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/settings"
	"docket/domain/secret"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/forge/hosts"
)

// Engine is what the features of one process share. It opens nothing until
// asked, and tries again after a failure, so a fixed disk or config.toml
// needs no restart.
type Engine struct {
	Paths settings.Paths
	// Clock tells the time and times every wait, so that a test can drive them.
	// Limits on a call to a forge, to git or for a lock stay in real time.
	Clock clockwork.Clock
	// Secrets knows those of the environment and of the forges' logins.
	Secrets *secret.Detector

	// env is the session's environment, as NAME=value pairs of which the last wins.
	env []string

	log        func() *slog.Logger
	forges     atomic.Pointer[hosts.Registry]
	process    atomic.Pointer[lock.Lock]
	hookEnv    atomic.Pointer[HookEnv]
	folds      folds
	identities identities
	swept      atomic.Int64
	// configured says that there has been a config.toml.
	configured atomic.Bool
	// opened closes once this process has opened the log.
	opened     chan struct{}
	markOpened func()

	listening sync.Mutex
	listeners []func(Loss)
	onAppend  []func(Appended)

	mu     sync.Mutex
	store  *eventstore.Store
	config *settings.Config
	// edition tells the file that config came from apart from a later edit.
	edition string
}

// New returns an engine on the real clock.
func New(paths settings.Paths) *Engine { return NewIn(paths, os.Environ()) }

// NewIn is New for a session whose environment is not this process's.
func NewIn(paths settings.Paths, env []string) *Engine {
	opened := make(chan struct{})
	e := &Engine{
		Paths: paths, Clock: clockwork.NewRealClock(), Secrets: secret.New(env), env: env,
		opened: opened, markOpened: sync.OnceFunc(func() { close(opened) }),
	}
	e.log = sync.OnceValue(e.newLog)
	return e
}

// Store returns the log, creating it or recovering from its loss if need be.
func (e *Engine) Store(ctx context.Context) (*eventstore.Store, error) {
	store, err := e.open(ctx)
	if err != nil {
		return nil, err
	}
	e.learnTokens()
	e.stayAlive()
	if err := store.Recover(ctx); err != nil {
		return nil, err
	}
	return store, nil
}

func (e *Engine) open(ctx context.Context) (_ *eventstore.Store, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.store == nil {
		if e.store, err = eventstore.OpenWith(ctx, e.Paths.Database(), e.Secrets); err != nil {
			return nil, err
		}
		e.store.OnLoss = e.lost
		e.markOpened()
	}
	return e.store, nil
}

// Getenv returns a variable of the session's environment, or "".
func (e *Engine) Getenv(name string) string {
	for _, pair := range slices.Backward(e.env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Environ returns the session's environment, as NAME=value pairs.
func (e *Engine) Environ() []string { return slices.Clone(e.env) }

// Config returns config.toml as it is now.
func (e *Engine) Config() (settings.Config, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.readConfig()
}

func (e *Engine) readConfig() (settings.Config, error) {
	edition := editionOf(e.Paths.Config)
	if edition != "" {
		e.configured.Store(true)
	}
	if e.config == nil || edition != e.edition {
		config, err := settings.ReadConfig(e.Paths.Config)
		if err != nil {
			return config, err
		}
		if e.config != nil && !maps.Equal(config.Hosts, e.config.Hosts) {
			e.forges.Store(nil)
		}
		e.config, e.edition = &config, edition
	}
	return *e.config, nil
}

func editionOf(path string) string {
	file, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(file.ModTime().UnixNano(), file.Size())
}

// Forges returns the process's one registry of hosts and their logins.
func (e *Engine) Forges() (*hosts.Registry, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	config, err := e.readConfig()
	if err != nil {
		return nil, err
	}
	if e.forges.Load() == nil {
		forges, err := hosts.New(config.Hosts, e.env)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Paths.Config, err)
		}
		forges.Now = e.Now
		e.forges.Store(forges)
	}
	return e.forges.Load(), nil
}

// Close releases whatever was opened.
func (e *Engine) Close() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if own := e.process.Swap(nil); own != nil {
		own.Release()
	}
	if e.store != nil {
		err = e.store.Close()
	}
	e.store = nil
	e.folds.forget()
	return err
}

// NewID returns a random id such as "run-k3x9c2m7qa".
func NewID(kind string) string {
	return kind + "-" + strings.ToLower(rand.Text()[:10])
}

// HasLog reports whether there is a log to read, without creating one.
func (e *Engine) HasLog() bool {
	select {
	case <-e.opened:
		return true
	default:
		_, err := os.Stat(e.Paths.Database())
		return err == nil
	}
}
