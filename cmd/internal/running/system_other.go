//go:build !linux

package running

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// These return nothing of a process that has ended.

// commandLines takes a program's path to end at "docket", since ps does not quote.
func commandLines() map[int][]string {
	lines := map[int][]string{}
	printed, _ := exec.Command("ps", "-xww", "-o", "pid=,args=").Output()
	for _, parts := range regexp.MustCompile(`(?m)^ *(\d+) (.*?docket) (\S+)`).FindAllStringSubmatch(string(printed), -1) {
		id, _ := strconv.Atoi(parts[1])
		lines[id] = parts[2:]
	}
	return lines
}

func holds(id int, file string) bool { return lsof(id, "--", file) != "" }

func runs(id int, program string) bool { return lsof(id, "-d", "txt", "--", program) != "" }

func workingDirectory(id int) string {
	_, dir, _ := strings.Cut(lsof(id, "-d", "cwd"), "\nn")
	return strings.TrimSuffix(dir, "\n")
}

func lsof(id int, args ...string) string {
	printed, _ := exec.Command("lsof", append([]string{"-Fn", "-a", "-p", strconv.Itoa(id)}, args...)...).Output()
	return string(printed)
}
