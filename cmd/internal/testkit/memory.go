package testkit

import (
	"fmt"
	"os"
	"strings"
)

// PeakMiB returns the most memory that a running process has had resident, or 0
// without Linux's /proc.
func PeakMiB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, _ = fmt.Sscan(line, &kib)
	return kib / 1024
}
