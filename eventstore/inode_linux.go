package eventstore

import "golang.org/x/sys/unix"

// inodeAt does not ask for the file's times. Once anyone has, Linux stamps the
// next write exactly, and the sync that follows has that to write too.
func inodeAt(path string) (inode, error) {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO, &info) != nil {
		return statInode(path) // Some sandboxes lack statx.
	}
	return inode{unix.Mkdev(info.Dev_major, info.Dev_minor), info.Ino}, nil
}
