package shim

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// describe reports false for a process that has ended.
func describe(id int) (d description, ok bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	_, d.args, _ = commandOf(id)
	if err != nil || len(d.args) == 0 {
		return d, false
	}
	d.Process, d.parent = Process{id, fmt.Sprint(info.Proc.P_starttime.Nano())}, int(info.Eproc.Ppid)
	return d, true
}

// startOf returns the program that a process runs, and the environment that it began with.
func startOf(id int) (program string, env []string) {
	program, _, env = commandOf(id)
	return program, env
}

// commandOf reads the number of arguments, the program's path, padding, the
// arguments, and the variables up to an empty one.
func commandOf(id int) (program string, args, env []string) {
	raw, _ := unix.SysctlRaw("kern.procargs2", id)
	if len(raw) < 4 {
		return "", nil, nil
	}
	program, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(len(words), int(binary.NativeEndian.Uint32(raw)))
	env = append(slices.Clone(words[count:]), "")
	return program, words[:count], env[:slices.Index(env, "")]
}
