package forge_test

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/domain/joblog"
	"docket/forge/forgetest"
)

// It is not parallel, because it counts all that the process allocates.
func TestAHugeLogCostsNoMoreMemoryThanASmallOne(t *testing.T) {
	r := forgetest.New(t, change.GitHub)
	client, n := r.Client(), r.Open("topic").Number
	megabyte := bytes.Repeat([]byte(strings.Repeat("compiling ", 102)+"...\n"), 1024)
	allocated := func(megabytes int) uint64 {
		r.FailJob(r.Head("topic"), forgetest.Job{Name: "test", Log: func(w io.Writer) {
			for i := range megabytes {
				if i == megabytes/2 {
					fmt.Fprintln(w, "--- FAIL: TestLogin")
				}
				_, _ = w.Write(megabyte)
			}
		}})
		var before, after runtime.MemStats
		read, excerpt := r.Request(n), joblog.Telling()
		runtime.ReadMemStats(&before)
		succeeds(t, client.Log(t.Context(), read.Head, read.Checks[0], excerpt))
		runtime.ReadMemStats(&after)
		contains(t, excerpt.Text(), "--- FAIL: TestLogin")
		return after.TotalAlloc - before.TotalAlloc
	}
	small, huge := allocated(1), allocated(100)
	t.Logf("allocated for 1 MB: %d KiB; for 100 MB: %d KiB", small>>10, huge>>10)
	if huge > small+2<<20 {
		t.Error("memory grows with the log")
	}
}
