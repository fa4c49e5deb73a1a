package eventstore

import "os"

// leftInWAL is how much of the write-ahead log Leave leaves, in bytes. The next
// process to open the database has to read it.
const leftInWAL = 256 << 10

// Leave is Close for a process that is about to exit and is in a hurry. What was
// appended is on disk either way; most of the time it skips the checkpoint, which
// waits for the disk twice, and so spares the next process a new write-ahead log.
func (s *Store) Leave() error {
	if info, err := os.Stat(s.path + "-wal"); err == nil && info.Size() < leftInWAL {
		return nil
	}
	return s.Close()
}
