package running

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// These return nothing of a process that has ended.

func commandLines() map[int][]string {
	lines := map[int][]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			text, _ := os.ReadFile(proc(id, "cmdline"))
			lines[id] = strings.Split(string(text), "\x00")
		}
	}
	return lines
}

func holds(id int, file string) bool {
	open, _ := filepath.Glob(proc(id, "fd/*"))
	return slices.ContainsFunc(open, func(link string) bool { return sameFile(link, file) })
}

func runs(id int, program string) bool {
	return sameFile(proc(id, "exe"), program) || sameContent(proc(id, "exe"), program)
}

func workingDirectory(id int) string {
	dir, _ := os.Readlink(proc(id, "cwd"))
	return dir
}

func proc(id int, name string) string { return fmt.Sprint("/proc/", id, "/", name) }

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func sameContent(a, b string) bool {
	first, err := os.Stat(a)
	if second, missing := os.Stat(b); err != nil || missing != nil || first.Size() != second.Size() {
		return false
	}
	these, _ := os.ReadFile(a)
	those, _ := os.ReadFile(b)
	return bytes.Equal(these, those)
}
