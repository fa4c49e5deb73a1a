package journal

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// These return nothing of a process that has ended, or that is another user's.

func processes() (pids []int) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func environment(pid int) []byte {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return content
}

func processName(pid int) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
	return strings.TrimSpace(string(content))
}
