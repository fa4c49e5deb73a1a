package journal

import (
	"os"

	"golang.org/x/sys/unix"
)

// These return nothing of a process that has ended, or that is another user's.

func processes() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, process := range all {
		pids = append(pids, int(process.Proc.P_pid))
	}
	return pids
}

// environment comes after the arguments.
func environment(pid int) []byte {
	content, _ := unix.SysctlRaw("kern.procargs2", pid)
	return content
}

func processName(pid int) string {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(process.Proc.P_comm[:])
}
