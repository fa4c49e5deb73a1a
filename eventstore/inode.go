package eventstore

import (
	"os"
	"syscall"
)

// inode identifies a file, wherever it is moved.
type inode struct{ device, number uint64 }

func statInode(path string) (inode, error) {
	info, err := os.Stat(path)
	if err != nil {
		return inode{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return inode{uint64(stat.Dev), stat.Ino}, nil //nolint:unconvert,nolintlint // Dev is narrower on macOS.
}
