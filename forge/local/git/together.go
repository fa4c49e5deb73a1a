package git

import (
	"cmp"
	"sync"
)

// together runs reads side by side, and returns the error of the first in the list that has one.
func together(reads ...func() error) error {
	failures := make([]error, len(reads))
	var reading sync.WaitGroup
	for i, read := range reads {
		reading.Go(func() { failures[i] = read() })
	}
	reading.Wait()
	return cmp.Or(failures...)
}
