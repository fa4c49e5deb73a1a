package shim

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// describe reports false for a process that has ended.
func describe(id int) (d description, ok bool) {
	const parent, started = 1, 19 // among the fields after the program's name
	folder := "/proc/" + strconv.Itoa(id)
	stat, _ := os.ReadFile(folder + "/stat")
	args, _ := os.ReadFile(folder + "/cmdline")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || len(args) == 0 {
		return d, false
	}
	d.Process, d.args = Process{id, fields[started]}, strings.Split(strings.TrimSuffix(string(args), "\x00"), "\x00")
	d.parent, _ = strconv.Atoi(fields[parent])
	return d, true
}

// startOf returns the program that a process runs, and the environment that it began with.
func startOf(id int) (program string, env []string) {
	folder := "/proc/" + strconv.Itoa(id)
	program, _ = os.Readlink(folder + "/exe")
	variables, _ := os.ReadFile(folder + "/environ")
	return program, strings.FieldsFunc(string(variables), func(r rune) bool { return r == 0 })
}
