package engine

import "sync"

const (
	// longStream is the length from which a stream's fold is worth keeping.
	longStream = 32
	maxFolds   = 64
)

// fold is a stream's state as of a version of one generation of the log.
type fold[S any] struct {
	state      S
	version    int64
	generation int
}

// folds keeps the latest fold of a few long streams, by name, so that opening
// one again does not read it from its start.
type folds struct {
	mu     sync.Mutex
	latest map[string]any
}

func (f *folds) get(name string) any {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.latest[name]
}

func (f *folds) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latest = nil
}

func (f *folds) put(name string, fold any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest == nil || len(f.latest) == maxFolds && f.latest[name] == nil {
		f.latest = map[string]any{}
	}
	f.latest[name] = fold
}
