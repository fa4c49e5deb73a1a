package shim

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// describe reports false for a process that has ended.
func describe(id int) (d description, ok bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	// It holds the number of arguments, the program's path, padding, and the arguments.
	raw, _ := unix.SysctlRaw("kern.procargs2", id)
	if err != nil || len(raw) < 4 {
		return d, false
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	d.Process, d.parent = Process{id, fmt.Sprint(info.Proc.P_starttime.Nano())}, int(info.Eproc.Ppid)
	d.args = args[:min(len(args), int(binary.NativeEndian.Uint32(raw)))]
	return d, true
}
