package testkit

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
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

// ProcessorTime returns what a running process has used, with its children that have ended. It skips without Linux's /proc.
func ProcessorTime(tb testing.TB, pid int) (used time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		tb.Skip("needs Linux's /proc")
	}
	for _, field := range strings.Fields(string(stat))[13:17] {
		ticks, _ := strconv.Atoi(field)
		used += time.Duration(ticks) * 10 * time.Millisecond
	}
	return used
}
