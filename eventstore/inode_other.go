//go:build !linux

package eventstore

func inodeAt(path string) (inode, error) { return statInode(path) }
